import java.util.ArrayList;
import java.util.List;

/** What generated code takes its inputs from and reports its results to. Generated classes extend it, for its names. */
public class World {
    static final int FIRST_LATE_CALL = 300, CALLS = 600;
    static final boolean VERBOSE = System.getProperty("only", "").contains(".");
    private static final int MOST_OBJECTS_INSPECTED = 24;
    private static final long[] EDGES = {0, 1, -1, 2, 31, 32, 63, 64, 127, 128, -128, -129, 255, 32767, -32768, 65535,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 0xFFFFFFFFL, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] FLOAT_EDGES = {0.0, -0.0, 0.0, -0.0, 1, -1, 0.1, 1e10, -1e19, 2147483647.5, 1e-40,
        Float.MAX_VALUE, Double.MIN_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    public static int counter;
    public static long total;
    public static volatile int flag;
    public static Cell shared;
    public static Object escaped;

    static long checksum;
    static int thrown;
    private static long state;
    /** The arrays handed out during this call. Their contents are part of its result. */
    private static final List<Object> arrays = new ArrayList<>();

    /** The object that escape analysis works on. Its small fields show a store that was forwarded without narrowing. */
    public static class Cell implements Cloneable {
        public final int id;
        public int i;
        public long l;
        public float f;
        public double d;
        public byte b;
        public short s;
        public char c;
        public Cell next;
        public Object payload;

        public Cell(int id) { this.id = id; i = id; }
        public Cell(int id, Cell next) { this(id); this.next = next; }
        public int value() { return i + b; }
        public Cell orNext() { return next == null ? this : next; }
        public Cell plus(Cell other) { return new Cell(i + other.i); }
        public synchronized int add(int amount) { return i += amount; }
        public synchronized int divide(int divisor) { l++; return i / divisor; }

        public Cell copy() {
            try {
                return (Cell) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    public static final class WideCell extends Cell {
        public long extra;

        public WideCell(int id) { super(id); extra = ~id; }
        @Override public int value() { return (int) extra++ - i; }
    }

    public record Pair(int number, Cell cell) {}

    public interface Op {
        int apply(int x);
        default int twice(int x) { return apply(apply(x)); }
    }

    public static class Add implements Op { public int apply(int x) { return x + 3; } }
    public static class AddMore extends Add { public int apply(int x) { return super.apply(x) + counter++; } }
    public static final class Heir extends Add {}
    public static final class Flip implements Op { public int apply(int x) { return ~x; } public int twice(int x) { return 1; } }
    public static final class Fussy implements Op { public synchronized int apply(int x) { return 1000 / (x & 7); } }
    private static final Op[] OPS = {new Add(), new AddMore(), new Heir(), new Flip(), new Fussy(), null};
    private static final Object[] THINGS = {new Add(), new Heir(), new Flip(), "text", 7, new int[1], new Op[1], null};

    /** These two take no branch, so the only surprise is the class of the result. */
    public static Op op(int kind) { return OPS[kind]; }
    public static Object thing(int kind) { return THINGS[kind]; }

    static void reset(long checksumSoFar, long seed) {
        checksum = checksumSoFar;
        state = seed;
        thrown = counter = flag = 0;
        total = 0;
        shared = new Cell(1);
        escaped = null;
    }

    private static long next() { return state = state * 6364136223846793005L + 1442695040888963407L; }
    public static int below(int bound) { return (int) ((next() >>> 32) * bound >>> 32); }
    public static int anyInt() { return (int) anyLong(); }
    public static double anyDouble() { return below(6) == 0 ? FLOAT_EDGES[below(FLOAT_EDGES.length)] : anyInt() / 10.0; }

    public static long anyLong() {
        return switch (below(4)) {
            case 0 -> EDGES[below(EDGES.length)];
            case 1 -> below(40) - 9;
            default -> next() >> below(60);
        };
    }

    public static byte[] byteArray(int length) {
        byte[] array = new byte[length];
        for (int i = 0; i < length; i++) array[i] = (byte) (next() >> 40);
        return watch(array);
    }

    public static short[] shortArray(int length) {
        short[] array = new short[length];
        for (int i = 0; i < length; i++) array[i] = (short) (next() >> 40);
        return watch(array);
    }

    public static char[] charArray(int length) {
        char[] array = new char[length];
        for (int i = 0; i < length; i++) array[i] = (char) (next() >> 40);
        return watch(array);
    }

    public static int[] intArray(int length) {
        int[] array = new int[length];
        for (int i = 0; i < length; i++) array[i] = anyInt();
        return watch(array);
    }

    public static long[] longArray(int length) {
        long[] array = new long[length];
        for (int i = 0; i < length; i++) array[i] = anyLong();
        return watch(array);
    }

    public static float[] floatArray(int length) {
        float[] array = new float[length];
        int edges = edgesInEight();
        for (int i = 0; i < length; i++) array[i] = (float) element(edges);
        return watch(array);
    }

    public static double[] doubleArray(int length) {
        double[] array = new double[length];
        int edges = edgesInEight();
        for (int i = 0; i < length; i++) array[i] = element(edges);
        return watch(array);
    }

    /** Most arrays have no NaN or infinity, which would hide the order of a reduction. */
    private static int edgesInEight() { return Math.max(0, below(16) - 11); }

    private static double element(int edgesInEight) {
        return below(8) < edgesInEight ? FLOAT_EDGES[below(FLOAT_EDGES.length)] : (next() >> 44) / 1000.0;
    }

    private static <T> T watch(T array) {
        arrays.add(array);
        return array;
    }

    public static void mix(long value) { checksum = (Long.rotateLeft(checksum, 23) + value + 1) * 0x9E3779B97F4A7C15L; }
    public static void mix(float value) { mix(Float.floatToIntBits(value)); }
    public static void mix(double value) { mix(Double.doubleToLongBits(value)); }
    public static void mix(boolean value) { mix(value ? 1 : 2); }

    /** Reads a cell without letting it escape. */
    public static void mixFields(Cell cell) {
        mix(cell.id + 3L * cell.i + 5 * cell.l + 7 * cell.b + 11 * cell.s + 13 * cell.c);
        mix(cell.d + cell.f);
    }

    public static void caught(RuntimeException e) {
        thrown++;
        // A failed cast goes on to name class loaders, with their identity hashes.
        String message = String.valueOf(e.getMessage());
        if (e instanceof ClassCastException && message.contains(" (")) message = message.substring(0, message.indexOf(" ("));
        mix(e.getClass().getName().hashCode());
        mix(message.hashCode());
        if (VERBOSE) System.out.println("  " + e.getClass().getName() + ": " + message);
        for (StackTraceElement frame : e.getStackTrace()) {
            if (frame.getClassName().equals("Shapes")) break;
            // HotSpot leaves out the frames of some intrinsics.
            if (frame.getModuleName() != null) continue;
            mix(frame.getMethodName().hashCode() + frame.getLineNumber());
            if (VERBOSE) System.out.println("    at " + frame);
        }
    }

    static void inspectHeap() {
        mix(counter + 31 * total + flag);
        List<Object> seen = new ArrayList<>();
        inspect(shared, seen);
        inspect(escaped, seen);
        for (Object array : arrays) mixElements(array);
        arrays.clear();
    }

    public static void inspect(Object root) { inspect(root, new ArrayList<>()); }

    /** Folds in the shape of the graph too, so that an object that was materialised twice, or left locked, shows. */
    private static void inspect(Object object, List<Object> seen) {
        if (object == null || seen.size() == MOST_OBJECTS_INSPECTED) {
            mix(-1);
            return;
        }
        if (object instanceof Number box) {
            mix(box.longValue());
            return;
        }
        for (int i = 0; i < seen.size(); i++) {
            if (seen.get(i) == object) {
                mix(i);
                return;
            }
        }
        seen.add(object);
        mix(Thread.holdsLock(object));
        if (object instanceof Cell cell) {
            mixFields(cell);
            if (cell instanceof WideCell wide) mix(wide.extra);
            inspect(cell.next, seen);
            inspect(cell.payload, seen);
        } else if (object instanceof Pair pair) {
            mix(pair.number);
            inspect(pair.cell, seen);
        } else if (object instanceof Object[] elements) {
            for (Object element : elements) inspect(element, seen);
        } else {
            mixElements(object);
        }
    }

    private static void mixElements(Object array) {
        if (array instanceof byte[] bytes) for (byte element : bytes) mix(element);
        if (array instanceof short[] shorts) for (short element : shorts) mix(element);
        if (array instanceof char[] chars) for (char element : chars) mix(element);
        if (array instanceof int[] ints) for (int element : ints) mix(element);
        if (array instanceof long[] longs) for (long element : longs) mix(element);
        if (array instanceof float[] floats) for (float element : floats) mix(element);
        if (array instanceof double[] doubles) for (double element : doubles) mix(element);
    }
}
