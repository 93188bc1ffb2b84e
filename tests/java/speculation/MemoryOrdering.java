// Loads may not be merged, hoisted or reordered across synchronisation, and a racily published object shows its final fields.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised \] optimised MemoryOrdering\.lambda\$messages.* for a loop
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

public class MemoryOrdering {
    static final int ROUNDS = 300_000;
    static final Object LOCK = new Object();
    static final VarHandle PLAIN_FLAG;

    static {
        try {
            PLAIN_FLAG = MethodHandles.lookup().findStaticVarHandle(MemoryOrdering.class, "plainFlag", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static final class Frozen {
        final int number;
        final long[] copies;

        Frozen(int number) {
            this.number = number;
            copies = new long[] {number, number};
        }
    }

    static int data, plainFlag;
    static volatile int flag;
    static volatile boolean done;
    static Frozen racy = new Frozen(1);

    interface Check { int violations(); }

    /** The reader runs until the writer has finished, so neither ever waits for the other's turn. */
    static void race(String label, Runnable writer, Check reader) throws InterruptedException {
        data = plainFlag = flag = 0;
        done = false;
        Thread thread = Hot.start(() -> {
            for (int i = 0; i < 3; i++) {
                writer.run();
                Hot.pause();
            }
            done = true;
        });
        Hot.show(label, reader.violations());
        thread.join();
    }

    static void messages() throws InterruptedException {
        race("volatile", () -> {
            for (int i = 0; i < ROUNDS; i++) flag = ++data;
        }, () -> {
            int stale = 0;
            while (!done) {
                // The first read of `data` is what the second must not reuse.
                int early = data;
                int announced = flag;
                if (data < announced || early < 0) stale++;
            }
            return stale;
        });
        race("release and acquire", () -> {
            for (int i = 0; i < ROUNDS; i++) PLAIN_FLAG.setRelease(++data);
        }, () -> {
            int stale = 0;
            for (int announced = 0; announced < 3 * ROUNDS; ) {
                int early = data;
                announced = (int) PLAIN_FLAG.getAcquire();
                if (data < announced || early < 0) stale++;
            }
            return stale;
        });
        race("opaque", () -> PLAIN_FLAG.setOpaque(++data), () -> {
            while ((int) PLAIN_FLAG.getOpaque() < 3) {}
            return 0;
        });
        race("monitor", () -> {
            for (int i = 0; i < ROUNDS / 10; i++) {
                synchronized (LOCK) {
                    data++;
                    plainFlag++;
                }
            }
        }, () -> {
            int torn = 0;
            for (int seen = 0; seen < 3 * (ROUNDS / 10); ) {
                synchronized (LOCK) {
                    seen = data;
                    if (plainFlag != seen) torn++;
                }
            }
            return torn;
        });
        race("final fields", () -> {
            for (int i = 1; i <= ROUNDS; i++) racy = new Frozen(i);
        }, () -> {
            int unfinished = 0;
            while (!done) {
                Frozen seen = racy;
                if (seen.number == 0 || seen.copies[0] != seen.number || seen.copies[1] != seen.number) unfinished++;
            }
            return unfinished;
        });
    }

    public static void main(String[] args) throws InterruptedException {
        messages();
    }
}
