// @rvm-options --log=jit
// @modes optimised
// @expect optimised \] optimised VectorLoops\.lambda\$longs
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntFunction;

/** Each operation that the vectoriser has, on each type of element, with every lane in use and some elements left over. */
public class VectorLoops {
    static final Random RANDOM = new Random(1);

    interface Loop<T> {
        void run(T a, T b, T c);
    }

    public static void main(String[] args) {
        bytes();
        shorts();
        ints();
        longs();
        floats();
        doubles();
    }

    @SafeVarargs
    static <T> void check(IntFunction<T> random, Loop<T>... loops) {
        for (Loop<T> loop : loops) {
            int hash = 0;
            for (int length = 70; length < 110; length++) {
                T result = random.apply(length);
                loop.run(random.apply(length), random.apply(length), result);
                hash = 31 * hash + Arrays.deepHashCode(new Object[] {result});
            }
            System.out.println(hash);
        }
    }

    static void bytes() {
        IntFunction<byte[]> random = length -> {
            byte[] array = new byte[length];
            for (int i = 0; i < length; i++) array[i] = (byte) RANDOM.nextInt();
            return array;
        };
        check(random,
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (byte) (a[i] + b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (byte) (a[i] - b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (byte) (a[i] & b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (byte) (a[i] | b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (byte) (a[i] ^ b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (byte) (a[i] + 77); });
    }

    static void shorts() {
        IntFunction<short[]> random = length -> {
            short[] array = new short[length];
            for (int i = 0; i < length; i++) array[i] = (short) RANDOM.nextInt();
            return array;
        };
        check(random,
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (short) (a[i] + b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (short) (a[i] - b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (short) (a[i] * b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (short) (a[i] ^ 0x1234); });
    }

    static void ints() {
        IntFunction<int[]> random = length -> {
            int[] array = new int[length];
            for (int i = 0; i < length; i++) array[i] = RANDOM.nextInt();
            return array;
        };
        check(random,
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] + b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] - b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] * b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = Math.min(a[i], b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = Math.max(a[i], b[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] << 5; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] >> 5; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] >>> 5; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] | 0x12345; },
            (a, b, c) -> { int r = 0; for (int i = 0; i < c.length; i++) r = r + a[i]; c[0] = r; },
            (a, b, c) -> { int r = 0; for (int i = 0; i < c.length; i++) r = r ^ a[i]; c[0] = r; },
            (a, b, c) -> { int r = -1; for (int i = 0; i < c.length; i++) r = r & (a[i] | b[i] | -4096); c[0] = r; },
            (a, b, c) -> { int r = 0; for (int i = 0; i < c.length; i++) r = r | a[i] & b[i] & 4096; c[0] = r; },
            (a, b, c) -> { int r = 0; for (int i = 0; i < c.length; i++) r = Math.min(r, a[i]); c[0] = r; },
            (a, b, c) -> { int r = 0; for (int i = 0; i < c.length; i++) r = Math.max(r, a[i]); c[0] = r; });
    }

    static void longs() {
        IntFunction<long[]> random = length -> {
            long[] array = new long[length];
            for (int i = 0; i < length; i++) array[i] = RANDOM.nextLong();
            return array;
        };
        check(random,
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] + b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] - b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] << 37; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] >>> 37; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] & 0x123456789L; },
            (a, b, c) -> { long r = 0; for (int i = 0; i < c.length; i++) r = r + a[i]; c[0] = r; },
            (a, b, c) -> { long r = 0; for (int i = 0; i < c.length; i++) r = r ^ a[i]; c[0] = r; });
    }

    static void floats() {
        IntFunction<float[]> random = length -> {
            float[] array = new float[length];
            for (int i = 0; i < length; i++) array[i] = (float) RANDOM.nextGaussian();
            return array;
        };
        check(random,
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] + b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] - b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] * b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] / b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = (float) Math.sqrt(a[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] * 1.5f; });
    }

    static void doubles() {
        IntFunction<double[]> random = length -> {
            double[] array = new double[length];
            for (int i = 0; i < length; i++) array[i] = RANDOM.nextGaussian();
            return array;
        };
        check(random,
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] + b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] - b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] * b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] / b[i]; },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = Math.sqrt(a[i]); },
            (a, b, c) -> { for (int i = 0; i < c.length; i++) c[i] = a[i] * 1.5; });
    }
}
