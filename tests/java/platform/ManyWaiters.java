// Hundreds of threads wait on one monitor: some time out or are interrupted, and each notification wakes one other.
import java.util.*;

public class ManyWaiters {
    static final int THREADS = 300;
    static final Object LOCK = new Object();
    static int arrived, woken, interrupted;

    static void await(long timeout) {
        synchronized (LOCK) {
            arrived++;
            try {
                LOCK.wait(timeout);
                if (timeout == 0) woken++;
            } catch (InterruptedException e) {
                interrupted++;
            }
        }
    }

    static void until(java.util.function.BooleanSupplier condition) throws InterruptedException {
        while (true) {
            synchronized (LOCK) {
                if (condition.getAsBoolean()) return;
            }
            Thread.sleep(1);
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            long timeout = i % 3 == 0 ? 5 : 0;
            threads.add(new Thread(() -> await(timeout)));
            threads.get(i).start();
        }
        until(() -> arrived == THREADS);
        // The monitor moves while they sleep.
        System.gc();
        for (int i = 0; i < THREADS; i += 3) threads.get(i).join();
        for (int i = 1; i < THREADS; i += 6) threads.get(i).interrupt();
        until(() -> interrupted == THREADS / 6);
        for (int i = 0; i < 100; i++) {
            synchronized (LOCK) { LOCK.notify(); }
        }
        until(() -> woken >= 100);
        synchronized (LOCK) {
            System.out.println(woken + " notified, " + interrupted + " interrupted");
            LOCK.notifyAll();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(woken + " woken");
    }
}
