// What is safe only because of a test in a loop must stay behind it, even if the test is spelt with other values.
// @rvm-options --log=jit
// @modes default optimised optimised-stressed
// @expect optimised \] optimised HoistedPastTests\.widened
// @expect optimised \] optimised HoistedPastTests\.lowBits
// @expect optimised \] optimised HoistedPastTests\.newArray
public class HoistedPastTests {
    static int noise;
    static Object kept;

    /** The test of `divisor` becomes one of `n`. */
    static long widened(long x, int n, int count) {
        long divisor = n, sum = 0;
        if ((count & 1) == 0) noise++;
        for (int i = 0; i < count; i++) {
            if (divisor != 0) sum += x / divisor;
        }
        return sum;
    }

    /** The test of `n % 8` becomes one of `n & 7`. */
    static int lowBits(int x, int n, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            if (n % 8 != 0) sum += x / (n % 8);
        }
        return sum;
    }

    /** The test of the array's length becomes one of `n`. */
    static int newArray(int n, int count) {
        String[] words = new String[n];
        int sum = 0;
        // Whatever follows a short array in memory is no reference.
        long[] next = {-1, -1, -1, -1, -1, -1, -1, -1};
        kept = next;
        for (int i = 0; i < count; i++) {
            if (words.length > 8) {
                String word = words[8];
                if (word != null) sum += word.length();
                else sum++;
            }
            if (i == 0 && n == 1) System.gc();
        }
        return sum;
    }

    public static void main(String[] args) {
        long[] sums = new long[3];
        Hot.warm(i -> {
            sums[0] += widened(i, i % 3, 20 + (i & 1));
            sums[1] += lowBits(i, i, 20);
            sums[2] += newArray(i % 1000 == 20 ? 1 : i % 3 * 8, 20);
        });
        Hot.show("sums", java.util.Arrays.toString(sums));
    }
}
