// @rvm-options --opt-threshold=50 --log=jit
// @modes default
// @expect default optimised LoopInInitialiser\$Tables\.fill.* for a loop
import java.util.concurrent.CountDownLatch;

/** A loop is optimised while its class is being initialised. Another thread must still wait for the class. */
public class LoopInInitialiser {
    static final CountDownLatch STARTED = new CountDownLatch(1);
    static volatile long seenByOther;
    static Thread other;

    static class Tables {
        static int step = 1;

        static {
            Tables tables = new Tables();
            System.out.println(tables.fill(100_000, 0));
            other = startFilling(tables);
            System.out.println(tables.fill(3_000_000, 0));
            step = 1000;
        }

        long fill(int count, int idle) {
            long sum = 0;
            for (int i = 0; i < count; i++) {
                if (i >= idle) sum += step;
            }
            return sum;
        }
    }

    static Thread startFilling(Tables tables) {
        Thread thread = new Thread(() -> {
            STARTED.countDown();
            seenByOther = tables.fill(100_000, 50_000);
        });
        thread.start();
        try {
            STARTED.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return thread;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Tables.step);
        other.join();
        System.out.println(seenByOther);
    }
}
