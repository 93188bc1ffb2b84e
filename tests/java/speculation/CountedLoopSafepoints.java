// A counted loop that runs for many seconds, with no call and no allocation, must not hold up another thread's collection.
// HotSpot's serial collector would let it, and is the default on a small machine.
// @options -XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised \] optimised CountedLoopSafepoints\.single\(
// @expect optimised \] optimised CountedLoopSafepoints\.nested\(
// @expect optimised \] optimised CountedLoopSafepoints\.vectorised\(
import java.util.function.IntToLongFunction;

public class CountedLoopSafepoints {
    static final int[] DATA = new int[1000];
    static volatile long sink;

    /** Each division waits for the last, so two thousand million of them take many seconds. */
    static long single(int trips) {
        long state = 1;
        for (int i = 0; i < trips; i++) state = Long.MAX_VALUE / (state | 1) + i;
        return state;
    }

    /** The inner loop is short enough to need no poll, but then the outer one does. */
    static long vectorised(int trips) {
        int[] data = DATA;
        for (int i = 0; i < trips; i++) {
            for (int j = 0; j < data.length; j++) data[j] += i;
        }
        return data[0];
    }

    /** Every one of these loops is short, but together they are not. */
    static long nested(int trips) {
        int side = Math.min(trips, 200);
        long state = 1;
        for (int i = 0; i < side; i++) {
            for (int j = 0; j < side; j++) {
                for (int k = 0; k < side; k++) {
                    for (int l = 0; l < side; l++) {
                        for (int m = 0; m < side; m++) state = state * 31 + (state >>> m);
                    }
                }
            }
        }
        return state;
    }

    static void collectDuring(String label, IntToLongFunction loop) throws InterruptedException {
        Thread thread = Hot.start(() -> sink = loop.applyAsLong(Integer.MAX_VALUE));
        Thread.sleep(50);
        long start = System.nanoTime();
        System.gc();
        boolean wasPrompt = System.nanoTime() - start < 5_000_000_000L;
        Hot.show(label, "prompt " + wasPrompt + ", still looping " + thread.isAlive());
    }

    public static void main(String[] args) throws InterruptedException {
        Hot.warm(i -> sink = single(20) + nested(2) + vectorised(i % 100 == 0 ? 3 : 0));
        collectDuring("single", CountedLoopSafepoints::single);
        collectDuring("vectorised", CountedLoopSafepoints::vectorised);
        collectDuring("nested", CountedLoopSafepoints::nested);
    }
}
