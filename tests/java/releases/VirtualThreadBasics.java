// @jdks 21..
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;

/** What a program can see of virtual threads, short of how many it can have. */
public class VirtualThreadBasics {
    public static void main(String[] arguments) throws Exception {
        var gate = new CountDownLatch(1);
        Thread waiting = Thread.ofVirtual().name("waiting").start(() -> {
            try {
                gate.await();
            } catch (InterruptedException e) {
                System.out.println("interrupted in " + Thread.currentThread().getName());
            }
        });
        while (waiting.getState() != Thread.State.WAITING) Thread.sleep(Duration.ofNanos(100_000));
        System.out.println(waiting.isVirtual() + " " + waiting.isDaemon() + " " + waiting.getThreadGroup().getName());
        System.out.println(Thread.getAllStackTraces().containsKey(waiting));
        System.out.println(ManagementFactory.getThreadMXBean().getThreadInfo(waiting.threadId()));
        System.out.println(Arrays.stream(waiting.getStackTrace()).map(StackTraceElement::getMethodName).filter(name -> name.contains("await") || name.contains("main")).toList());
        waiting.interrupt();
        waiting.join();

        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            var ids = new ArrayList<Future<Long>>();
            for (int i = 0; i < 50; i++) ids.add(executor.submit(() -> { Thread.yield(); return Thread.currentThread().threadId(); }));
            var distinct = new HashSet<>(List.of(Thread.currentThread().threadId()));
            for (var id : ids) distinct.add(id.get());
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                if (thread != Thread.currentThread() && !distinct.add(thread.threadId())) throw new AssertionError(thread);
            }
            System.out.println(ids.size() + " " + Thread.currentThread().threadId());
        }
    }
}
