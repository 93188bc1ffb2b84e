// A new thread inherits nothing from one that has ended, and its OS thread has its name.
import java.io.*;
import java.nio.file.*;
import java.util.concurrent.locks.LockSupport;

public class FreshThreads {
    static void printOsName() {
        try {
            System.out.print(Files.readString(Path.of("/proc/thread-self/comm")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void run(Thread thread) throws InterruptedException {
        thread.start();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        Runnable[] leavePermit = {() -> Thread.currentThread().interrupt(), () -> LockSupport.unpark(Thread.currentThread())};
        for (Runnable first : leavePermit) {
            run(new Thread(first));
            Thread.sleep(50);
            Thread second = new Thread(LockSupport::park);
            second.start();
            while (second.getState() == Thread.State.RUNNABLE) Thread.sleep(1);
            second.join(50);
            System.out.println(second.getState());
            LockSupport.unpark(second);
            second.join();
        }

        run(new Thread(FreshThreads::printOsName, "worker"));
        run(new Thread(FreshThreads::printOsName, "a name of more than fifteen bytes"));
        run(new Thread(() -> {
            Thread.currentThread().setName("renamed");
            printOsName();
        }));
        Thread.currentThread().setName("first");
        printOsName();
    }
}
