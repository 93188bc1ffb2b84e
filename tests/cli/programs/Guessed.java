import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntUnaryOperator;

/** Something for the optimiser to do, and to take back. The first argument says what. */
public class Guessed {
    record Pair(int left, int right) {}

    public static class Plugin implements IntUnaryOperator {
        public int applyAsInt(int value) { return value * 3 + 1; }
    }

    static Object kept;
    static int total;

    static int depth(int levels) {
        return levels == 0 ? 0 : 1 + depth(levels - 1);
    }

    static int measure(int[] values, int key) {
        Pair pair = new Pair(key, values[1]);
        int[] copy = new int[values.length];
        copy[0] = pair.left() + pair.right() + depth(6);
        if (key < 0) kept = pair;
        return copy[0];
    }

    /** No register survives a call. */
    static int spill(int first, int second) {
        return first * depth(9) + second;
    }

    static int apply(IntUnaryOperator operator, int value) {
        return operator.applyAsInt(value);
    }

    static void plugIn() throws Exception {
        URL[] path = {Guessed.class.getProtectionDomain().getCodeSource().getLocation()};
        Object plugin = new URLClassLoader(path, null).loadClass("Guessed$Plugin").getConstructor().newInstance();
        for (int i = 0; i < 3000; i++) total += apply((IntUnaryOperator) plugin, i);
    }

    static void spin() {
        for (int round = 0; round < 30; round++) {
            // Short rounds, so that a long wait for a core cannot use up the time.
            for (long end = System.nanoTime() + 5_000_000; System.nanoTime() < end; ) {
                for (int i = 0; i < 100_000; i++) total = total * 31 + i;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "unload" -> {
                plugIn();
                System.gc();
            }
            case "spin" -> spin();
            default -> {
                int[] values = {1, 2};
                // Few iterations, so that this loop is not optimised with the calls inlined.
                for (int i = 0; i < 900; i++) {
                    total += measure(values, i >= 400 && i % 4 == 0 ? -1 : i) + measure(values, 1) + spill(i, 1);
                    total += measure(values, 2) + measure(values, 3) + spill(i, 2);
                }
            }
        }
    }
}
