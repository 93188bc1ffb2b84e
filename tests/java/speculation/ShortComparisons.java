// @rvm-options --log=jit
// @modes optimised
// @expect all \] optimised ShortComparisons\.compare
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Arrays of each length around one and two words, at each offset, that differ at each index or nowhere. */
public class ShortComparisons {
    static final int SIZE = 24;
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(SIZE);

    static long compare(int start, int end, int changed) {
        byte[] bytes = new byte[SIZE];
        char[] chars = new char[SIZE];
        int[] ints = new int[SIZE];
        double[] doubles = new double[SIZE];
        ByteBuffer direct = DIRECT.clear().put(0, bytes).put(changed, (byte) 0x80);
        bytes[changed] = 1;
        chars[changed] = 0x100;
        ints[changed] = 1 << 31;
        doubles[changed] = -0.0;
        int length = end - start;
        long hash = Arrays.mismatch(bytes, start, end, new byte[SIZE], 0, length);
        hash = hash * 31 + Arrays.mismatch(new char[SIZE], 0, length, chars, start, end);
        hash = hash * 31 + Arrays.mismatch(ints, start, end, new int[SIZE], 0, length);
        hash = hash * 31 + Arrays.mismatch(doubles, start, end, new double[SIZE], 0, length);
        return hash * 31 + direct.limit(end).position(start).mismatch(ByteBuffer.allocate(length));
    }

    public static void main(String[] args) {
        for (int start = 0; start < 5; start++) {
            long hash = 0;
            for (int end = start; end <= SIZE; end++) {
                for (int changed = 0; changed < SIZE; changed++) hash = hash * 1009 + compare(start, end, changed);
            }
            Hot.show("from " + start, hash);
        }
    }
}
