// @jdks ..21
// @modes interpreted default threshold1 optimised
import java.util.concurrent.locks.LockSupport;

/** Thread.stop, suspend and resume, of threads that spin, call, sleep, wait and park. */
@SuppressWarnings({"removal", "deprecation"})
public class StoppedThreads {
    static volatile long progress;
    static final Object LOCK = new Object();

    interface Body { void run() throws Exception; }

    static Thread start(String name, Body body) {
        progress = 0;
        Thread thread = new Thread(() -> {
            try {
                synchronized (StoppedThreads.class) { body.run(); }
            } catch (Throwable e) {
                System.out.println(name + " " + e.getClass() + " " + Thread.holdsLock(StoppedThreads.class));
            }
        });
        thread.start();
        return thread;
    }

    static int recurse(int depth) {
        progress++;
        return depth == 0 ? 0 : recurse(depth - 1) + recurse(depth - 1);
    }

    static void running(String name, Body body) throws Exception {
        Thread thread = start(name, body);
        while (progress < 500_000) Thread.yield();
        thread.suspend();
        long before = progress;
        System.gc();
        Thread.sleep(20);
        System.out.println(name + " stays " + (progress == before));
        thread.resume();
        while (progress == before) Thread.yield();
        thread.stop();
        thread.join();
    }

    static void waiting(String name, Thread.State state, Body body) throws Exception {
        Thread thread = start(name, body);
        while (thread.getState() != state) Thread.yield();
        thread.stop();
        thread.join();
    }

    public static void main(String[] arguments) throws Exception {
        running("loop", () -> { for (long i = 0; ; i++) progress = i; });
        running("calls", () -> recurse(60));
        waiting("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(1_000_000));
        waiting("wait", Thread.State.WAITING, () -> { synchronized (LOCK) { LOCK.wait(); } });
        waiting("park", Thread.State.WAITING, () -> { while (true) LockSupport.park(); });

        Thread blocked;
        synchronized (LOCK) {
            blocked = start("blocked", () -> { synchronized (LOCK) { progress = 1; } });
            while (blocked.getState() != Thread.State.BLOCKED) Thread.yield();
            blocked.suspend();
        }
        Thread.sleep(20);
        synchronized (LOCK) { System.out.println("a suspended thread leaves the lock: " + progress); }
        blocked.resume();
        blocked.join();

        Thread unborn = new Thread(() -> System.out.println("never"));
        unborn.stop();
        unborn.start();
        unborn.join();
    }
}
