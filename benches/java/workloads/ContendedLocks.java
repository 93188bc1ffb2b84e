// Four threads fight over a monitor and a ReentrantLock, and then take turns by wait and notify.
import java.util.concurrent.locks.ReentrantLock;

public final class ContendedLocks {
    private static final int THREADS = 4;

    private final ReentrantLock lock = new ReentrantLock();
    private long underMonitor, underLock, turn;

    void work(int id, int rounds) {
        for (int i = 0; i < rounds; i++) {
            synchronized (this) { underMonitor += i; }
            lock.lock();
            underLock += id;
            lock.unlock();
        }
        for (int i = 0; i < rounds / 500; i++) takeTurn(id);
    }

    synchronized void takeTurn(int id) {
        try {
            while (turn % THREADS != id) wait();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        turn++;
        notifyAll();
    }

    public static void main(String[] args) {
        int rounds = 100_000 * Harness.size(args);
        Harness.run(args, () -> {
            ContendedLocks shared = new ContendedLocks();
            Thread[] threads = new Thread[THREADS];
            java.util.Arrays.setAll(threads, id -> new Thread(() -> shared.work(id, rounds)));
            for (Thread thread : threads) thread.start();
            for (Thread thread : threads) thread.join();
            return shared.underMonitor + shared.underLock + shared.turn;
        });
    }
}
