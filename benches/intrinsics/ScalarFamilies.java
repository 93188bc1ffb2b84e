import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** The families whose input has no size. Inputs come from tables, so that nothing folds away. */
class ScalarFamilies {
    static final int MASK = 1023;
    static final double[] DOUBLES = new Random(1).doubles(MASK + 1, -20, 20).toArray();
    static final double[] POSITIVE = new Random(2).doubles(MASK + 1, 0.01, 1000).toArray();
    static final int[] INTS = new Random(3).ints(MASK + 1, -30_000, 30_000).toArray();
    static final long[] LONGS = new Random(4).longs(MASK + 1).toArray();
    static final Object[] OBJECTS = {"text", 7, new int[3], new ArrayList<>(), new Object[2], 2.5, new Object(), 'c'};
    static final Class<?>[] CLASSES = {
        String.class, Number.class, int[].class, Comparable.class, int.class, Object.class, ArrayList.class, Object[].class
    };
    static final Object[] ARRAYS = {new int[3], new Object[5], new byte[1], new long[9]};
    static final MethodHandle TWICE;
    static final VarHandle FLAGS, SMALL;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            TWICE = lookup.findStatic(ScalarFamilies.class, "twice", MethodType.methodType(int.class, int.class));
            FLAGS = lookup.findVarHandle(Cell.class, "flags", int.class);
            SMALL = lookup.findVarHandle(Cell.class, "small", byte.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Object escaped;

    static class Cell implements Cloneable {
        int flags;
        byte small;
        Object next;

        Cell copy() throws CloneNotSupportedException {
            return (Cell) clone();
        }
    }

    static void timeAll() throws Throwable {
        floatingPoint();
        integers();
        objects();
        classes();
        concurrency();
    }

    static int twice(int value) {
        return 2 * value;
    }

    static double real(int i) {
        return DOUBLES[i & MASK];
    }

    static int integer(int i) {
        return INTS[i & MASK];
    }

    /** Leaves out the last digits, in which two right VMs may differ. */
    static long digits(double value) {
        return Double.doubleToRawLongBits(value) >> 16;
    }

    static long keep(Object object) {
        escaped = object;
        return 1;
    }

    static void floatingPoint() throws Throwable {
        Survey.time("Math.sin, cos", i -> digits(Math.sin(real(i))) + digits(Math.cos(real(i + 1))));
        Survey.time("Math.tan", i -> digits(Math.tan(real(i))));
        Survey.time("Math.exp", i -> digits(Math.exp(real(i))));
        Survey.time("Math.log", i -> digits(Math.log(POSITIVE[i & MASK])));
        Survey.time("Math.log10", i -> digits(Math.log10(POSITIVE[i & MASK])));
        Survey.time("Math.pow", i -> digits(Math.pow(POSITIVE[i & MASK], real(i))));
        Survey.time("Math.pow(x, 2)", i -> digits(Math.pow(real(i), 2)));
        Survey.time("Math.atan2", i -> digits(Math.atan2(real(i), real(i + 1))));
        Survey.time("Math.sqrt, fma", i -> digits(Math.fma(Math.sqrt(POSITIVE[i & MASK]), real(i), 1)));
        Survey.time("Math.floor, ceil, rint", i -> digits(Math.floor(real(i)) + Math.ceil(real(i)) + Math.rint(real(i))));
        Survey.time("Math.round", i -> Math.round(real(i)) + Math.round((float) real(i)));
        Survey.time("Math.min, max of doubles", i -> digits(Math.max(Math.min(real(i), real(i + 7)), real(i + 20))));
        Survey.time("Math.abs, signum, copySign", i -> digits(Math.copySign(Math.abs(real(i)), Math.signum(real(i + 1)))));
        Survey.time("floating-point bits", i -> Double.doubleToLongBits(real(i)) + Float.floatToIntBits((float) real(i)));
        Survey.time("floating-point %", i -> digits(POSITIVE[i & MASK] % 1.7));
    }

    static void integers() throws Throwable {
        Survey.time("Math.addExact, multiplyExact of ints", i -> Math.addExact(Math.multiplyExact(integer(i), integer(i + 1)), 7));
        Survey.time("Math.subtractExact, multiplyExact of longs",
                i -> Math.subtractExact(Math.multiplyExact(LONGS[i & MASK] >> 20, (long) integer(i)), 7L));
        Survey.time("Math.multiplyHigh", i -> Math.multiplyHigh(LONGS[i & MASK], i * 0x1234567L));
        Survey.time("Math.min, max, abs of ints", i -> Math.max(Math.abs(integer(i)), Math.min(i, integer(i + 1))));
        Survey.time("bit counts", i -> Long.bitCount(LONGS[i & MASK]) + Integer.numberOfLeadingZeros(integer(i)));
        Survey.time("reverseBytes", i -> Long.reverseBytes(LONGS[i & MASK]) + Short.reverseBytes((short) integer(i)));
        Survey.time("unsigned division", i -> Long.divideUnsigned(LONGS[i & MASK], i | 1) + Integer.remainderUnsigned(integer(i), i | 1));
        Survey.time("boxing", i -> keep(integer(i)) + keep(real(i)));
        Survey.time("Character tests", i -> {
            char c = (char) (integer(i) & 127);
            return (Character.isDigit(c) ? 1 : 0) + (Character.isLowerCase(c) ? 2 : 0) + (Character.isWhitespace(c) ? 4 : 0);
        });
        Survey.time("Integer.toString", i -> keep(Integer.toString(integer(i))));
        Survey.time("StringBuilder chain", i -> keep(new StringBuilder().append("id ").append(integer(i)).append('!').toString()));
        Survey.time("StringBuffer chain", i -> keep(new StringBuffer().append("id ").append(integer(i)).append('!').toString()));
        Survey.time("IntStream.range", i -> IntStream.range(0, 20).map(j -> INTS[j]).sum());
        CRC32 crc = new CRC32();
        Survey.time("CRC32 of one byte", i -> {
            crc.update(i);
            return crc.getValue();
        });
        ByteBuffer heap = ByteBuffer.allocate(MASK + 9), direct = ByteBuffer.allocateDirect(MASK + 9);
        Survey.time("unaligned buffer access", i -> heap.putInt(i & MASK, i).getLong(7) + direct.putShort(i & MASK, (short) i).getInt(3));
    }

    static void objects() throws Throwable {
        Cell cell = new Cell();
        WeakReference<Object> weak = new WeakReference<>(cell);
        Method twice = ScalarFamilies.class.getDeclaredMethod("twice", int.class);
        Survey.time("Object.hashCode", i -> cell.hashCode() + System.identityHashCode(OBJECTS[i & 7]) == 0 ? 0 : 1);
        Survey.time("Object.hashCode of new objects", i -> new Object().hashCode() == 0 ? 0 : 1);
        Survey.time("Object.clone", i -> keep(cell.copy()));
        Survey.time("Object.notify", i -> {
            synchronized (cell) {
                cell.notifyAll();
            }
            return 1;
        });
        Survey.time("Reference.get, refersTo", i -> (weak.get() == OBJECTS[i & 7] ? 1 : 0) + (weak.refersTo(cell) ? 2 : 0));
        Survey.time("Array.getLength", i -> Array.getLength(ARRAYS[i & 3]));
        Survey.time("Array.newInstance", i -> keep(Array.newInstance(CLASSES[i & 7], 4)));
        Survey.time("Method.invoke", i -> (Integer) twice.invoke(null, i & 31));
        Survey.time("MethodHandle.invokeExact", i -> (int) TWICE.invokeExact(integer(i)));
        Survey.time("System.nanoTime", i -> System.nanoTime() == 0 ? 0 : 1);
        Survey.time("System.currentTimeMillis", i -> System.currentTimeMillis() == 0 ? 0 : 1);
    }

    static void classes() throws Throwable {
        Survey.time("Class.isInstance", i -> CLASSES[i & 7].isInstance(OBJECTS[i >> 3 & 7]) ? 1 : 0);
        Survey.time("Class.isAssignableFrom", i -> CLASSES[i & 7].isAssignableFrom(CLASSES[i >> 3 & 7]) ? 1 : 0);
        Survey.time("Class.cast", i -> keep(OBJECTS[i & 7].getClass().cast(OBJECTS[i & 7])));
        Survey.time("Class.isArray, isInterface, isPrimitive", i -> {
            Class<?> type = CLASSES[i & 7];
            return (type.isArray() ? 1 : 0) + (type.isInterface() ? 2 : 0) + (type.isPrimitive() ? 4 : 0);
        });
        Survey.time("Class.getModifiers", i -> CLASSES[i & 7].getModifiers());
        Survey.time("Class.getSuperclass", i -> CLASSES[i & 7].getSuperclass() == Object.class ? 1 : 0);
        Survey.time("Class.isHidden", i -> CLASSES[i & 7].isHidden() ? 1 : 0);
        Survey.time("Reflection.getCallerClass", i -> keep(MethodHandles.lookup()));
    }

    static void concurrency() throws Throwable {
        AtomicInteger counter = new AtomicInteger();
        AtomicLong total = new AtomicLong();
        AtomicReference<Object> latest = new AtomicReference<>();
        Cell cell = new Cell();
        Survey.time("Thread.currentThread", i -> Thread.currentThread().isInterrupted() ? 1 : 0);
        Survey.time("Thread.onSpinWait", i -> {
            Thread.onSpinWait();
            return 1;
        });
        Survey.time("getAndAdd, compareAndSet", i -> counter.incrementAndGet() + (total.compareAndSet(i, i + 1) ? 1 : 0));
        Survey.time("getAndSet of references", i -> latest.getAndSet(OBJECTS[i & 7]) == null ? 1 : 0);
        Survey.time("atomics of bytes", i -> (byte) SMALL.getAndAdd(cell, (byte) 1));
        Survey.time("VarHandle.getAndBitwiseOr", i -> (int) FLAGS.getAndBitwiseOr(cell, i));
        Survey.time("VarHandle.setRelease, getAcquire", i -> {
            FLAGS.setRelease(cell, i);
            return (int) FLAGS.getAcquire(cell);
        });
        Survey.time("fences", i -> {
            cell.flags = i;
            VarHandle.fullFence();
            return cell.flags;
        });
    }
}
