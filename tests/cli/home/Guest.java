import java.util.ArrayList;
import java.util.List;

/** What `host.c` calls. */
public class Guest {
    static void identify() {
        System.out.println(System.getProperty("java.vm.name") + "\n" + System.getProperty("java.home"));
    }

    static void describe() {
        Thread thread = Thread.currentThread();
        // From JDK 21 the description has the id, which depends on the VM's own threads.
        String description = thread.toString().replaceFirst("#\\d+,", "");
        System.out.println(description + " " + thread.isDaemon() + " " + (thread.getContextClassLoader() != null));
        for (String name : List.of("mine", "java.class.path", "sun.java.command", "sun.java.launcher")) {
            System.out.println(name + "=" + System.getProperty(name));
        }
        try {
            recurse();
        } catch (StackOverflowError e) {
            System.gc();
            System.out.println("overflowed");
        }
    }

    static int recurse() {
        return recurse() + 1;
    }

    /** `DestroyJavaVM` must wait for the worker, then run the hook, and not wait for the daemon. */
    static void leaveWork() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("shutdown hook")));
        Thread daemon = new Thread(() -> {
            while (true) Thread.yield();
        });
        daemon.setDaemon(true);
        daemon.start();
        new Thread(() -> {
            java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
            System.err.println("worker");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.err.println("worker's hook")));
        }).start();
    }

    static void exit() {
        System.exit(5);
    }

    static void exhaust() {
        List<long[]> kept = new ArrayList<>();
        while (true) kept.add(new long[100_000]);
    }
}
