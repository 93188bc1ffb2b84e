import java.nio.*;
import java.util.Arrays;

// Copies and fills that are done in pieces give the right result when they overlap.
// @options -Xmx256m
// @modes default
public class LongCopies {
    static final int LENGTH = 900_001;

    public static void main(String[] args) {
        int[] numbers = new int[LENGTH];
        for (int i = 0; i < LENGTH; i++) numbers[i] = i * 31;
        for (int shift : new int[] {1, 300_000}) {
            System.arraycopy(numbers, 0, numbers, shift, LENGTH - shift);
            System.out.println(Arrays.hashCode(numbers));
            System.arraycopy(numbers, shift + 5, numbers, 2, LENGTH - shift - 5);
            System.out.println(Arrays.hashCode(numbers.clone()));
        }

        Object[] names = new Object[LENGTH];
        for (int i = 0; i < LENGTH; i += 100_000) names[i] = String.valueOf(i);
        names[600_001] = 7;
        String[] strings = new String[LENGTH];
        try {
            System.arraycopy(names.clone(), 0, strings, 0, LENGTH);
        } catch (ArrayStoreException e) {
            System.out.println(strings[600_000] + " " + strings[700_000]);
        }

        ByteBuffer direct = ByteBuffer.allocateDirect(4 * LENGTH);
        System.out.println(direct.hashCode());
        direct.order(ByteOrder.BIG_ENDIAN).asIntBuffer().put(numbers);
        direct.put(3, direct, 0, 4 * LENGTH - 3);
        direct.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer().get(numbers);
        System.out.println(Arrays.hashCode(numbers));
    }
}
