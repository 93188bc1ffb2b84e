// A counted loop whose variable wraps around may never end, so it must let another thread's collection begin.
// @options -XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000
// @rvm-options --log=jit
// @modes default optimised optimised-stressed
// @expect optimised \] optimised WrappingLoops\.inclusive
// @expect optimised \] optimised WrappingLoops\.longStrides
public class WrappingLoops {
    static volatile int sink;

    /** The unrolled copy stops short of the limit, and leaves the rest to the original. */
    static int inclusive(int start, int limit) {
        int sum = 0;
        for (int i = start; i <= limit; i++) sum = sum * 31 + i;
        return sum;
    }

    /** So few strides span all of `int` that the loop looks short. */
    static int longStrides(int limit) {
        int sum = 0;
        for (int i = 0; i < limit; i += 1 << 28) sum = sum * 31 + i;
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Hot.warm(i -> sink += inclusive(i, i + 50) + longStrides(1 << 30));
        Hot.show("warm", sink);
        Hot.start(() -> sink = inclusive(Integer.MAX_VALUE - 10, Integer.MAX_VALUE));
        Hot.start(() -> sink = longStrides(Integer.MAX_VALUE));
        for (int round = 0; round < 5; round++) {
            Hot.pause();
            System.gc();
        }
        Hot.show("collected", true);
    }
}
