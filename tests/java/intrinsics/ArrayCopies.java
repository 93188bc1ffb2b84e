// Copies of every length, alignment and overlap are right, and a racing reader sees only whole elements.
// @modes interpreted default optimised
import java.lang.reflect.Array;
import java.util.*;

public class ArrayCopies {
    static volatile boolean done;

    static Object numbered(Class<?> type, int length) {
        Object array = Array.newInstance(type, length);
        for (int i = 0; i < length; i++) Array.set(array, i, (short) (i * 259));
        return array;
    }

    static int hash(Object array) { return Arrays.deepHashCode(new Object[] {array}); }

    static Object copyOf(Object array) {
        if (array instanceof short[] shorts) return shorts.clone();
        if (array instanceof int[] ints) return ints.clone();
        if (array instanceof long[] longs) return longs.clone();
        return ((Object[]) array).clone();
    }

    static void race() throws InterruptedException {
        int[][] ints = {new int[9000], new int[9000], new int[9000]};
        Object[][] objects = new Object[3][9000];
        Object near = "near", far = new byte[4 << 20];
        Arrays.fill(ints[1], -1);
        Arrays.fill(objects[0], near);
        Arrays.fill(objects[1], far);
        Arrays.fill(objects[2], near);
        Thread writer = new Thread(() -> {
            for (int round = 0; !done; round++) {
                System.arraycopy(ints[round % 2], round % 7, ints[2], round % 5, round % 8990);
                System.arraycopy(objects[round % 2], round % 7, objects[2], round % 5, round % 8990);
            }
        });
        writer.start();
        int torn = 0;
        for (int round = 0; round < 100; round++) {
            for (int value : ints[2].clone()) if (value != 0 && value != -1) torn++;
            for (Object value : Arrays.copyOf(objects[2], 8999)) if (value != near && value != far) torn++;
        }
        done = true;
        writer.join();
        System.out.println(torn + " torn");
    }

    public static void main(String[] args) throws InterruptedException {
        var random = new Random(4);
        for (Class<?> type : List.of(short.class, int.class, long.class, Object.class)) {
            for (int size : new int[] {12, 60, 300, 20_000}) {
                Object original = numbered(type, size);
                int sum = 0;
                for (int round = 0; round < Math.min(1000, 600_000 / size); round++) {
                    Object target = copyOf(original);
                    int length = random.nextInt(size + 1), from = random.nextInt(size - length + 1), to = random.nextInt(size - length + 1);
                    System.arraycopy(random.nextBoolean() ? original : target, from, target, to, length);
                    sum = 31 * sum + hash(target);
                }
                System.out.println(type + " " + size + " " + sum);
            }
        }
        race();
    }
}
