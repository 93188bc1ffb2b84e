// Shared driver for the benchmarks: `<Benchmark> [iterations [seed [size]]]` prints `iteration <ns>`
// to stderr after each iteration and `checksum <n>` to stdout at the end. Uses no invokedynamic.
public final class Harness {
    private static final int DEFAULT_ITERATIONS = 10;
    private static final long DEFAULT_SEED = 42;

    /** One timed iteration. Results must depend only on the seed and on earlier iterations. */
    public interface Work {
        long once() throws Exception;
    }

    /** A xorshift generator, cheap enough that making inputs does not dominate a benchmark. */
    public static final class Rng {
        private long state;

        public Rng(long seed) {
            state = (seed * 2 + 1) * 0x9E3779B97F4A7C15L; // Odd, so never the stuck state zero.
        }

        public long nextLong() {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
            return state;
        }

        /** Returns a value from zero (inclusive) to {@code bound} (exclusive). */
        public int nextInt(int bound) {
            return (int) (((nextLong() >>> 32) * bound) >>> 32);
        }

        /** Returns a value from zero (inclusive) to one (exclusive). */
        public double nextDouble() {
            return (nextLong() >>> 11) * 0x1.0p-53;
        }
    }

    private Harness() {}

    /** Returns the seed from which a benchmark derives its inputs. */
    public static long seed(String[] args) {
        return args.length > 1 ? Long.parseLong(args[1]) : DEFAULT_SEED;
    }

    /** Returns the factor by which a workload multiplies its usual amount of work. */
    public static int size(String[] args) {
        return args.length > 2 ? Integer.parseInt(args[2]) : 1;
    }

    /** Folds {@code value} into a running checksum; the order of the values matters. */
    public static long mix(long checksum, long value) {
        return (Long.rotateLeft(checksum, 23) + value + 1) * 0x9E3779B97F4A7C15L;
    }

    public static void run(String[] args, Work work) {
        int iterations = args.length > 0 ? Integer.parseInt(args[0]) : DEFAULT_ITERATIONS;
        long checksum = 0;
        for (int i = 0; i < iterations; i++) {
            long start = System.nanoTime();
            long result;
            try {
                result = work.once();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            long elapsed = System.nanoTime() - start;
            checksum = mix(checksum, result);
            System.err.println("iteration ".concat(Long.toString(elapsed)));
        }
        System.out.println("checksum ".concat(Long.toString(checksum)));
    }
}
