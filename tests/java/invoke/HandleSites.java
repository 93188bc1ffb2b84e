// Each call site here first sees one handle and good arguments, and then other handles and bad arguments.
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.nio.ByteOrder;
import java.util.*;

public class HandleSites {
    interface Call<H> { Object with(H handle, Object target, Object value) throws Throwable; }

    static long total = 5;
    static String label = "label";
    volatile int count = 1, other = 100;
    final int fixed = 3;
    byte small;
    boolean flag;
    double real;
    CharSequence text = "text";

    static long add(long a, int b) { return a + b; }
    static long subtract(long a, int b) { return a - b; }
    private String secret() { return "secret"; }

    /** Tries every handle with every target and value. */
    static <H> void site(String name, List<H> handles, Object[] targets, Object[] values, Call<H> call) {
        for (H handle : handles)
            for (Object target : targets)
                for (Object value : values) Report.of(name, () -> call.with(handle, target, value));
    }

    static Object[] of(Object... values) { return values; }

    public static void main(String[] args) throws Throwable {
        var lookup = MethodHandles.lookup();
        Class<?> self = HandleSites.class;
        Object[] holders = of(new HandleSites(), new HandleSites() {}, "other", null), none = of(0);
        VarHandle count = lookup.findVarHandle(self, "count", int.class), text = lookup.findVarHandle(self, "text", CharSequence.class);
        VarHandle fixed = lookup.findVarHandle(self, "fixed", int.class), small = lookup.findVarHandle(self, "small", byte.class);
        VarHandle flag = lookup.findVarHandle(self, "flag", boolean.class), real = lookup.findVarHandle(self, "real", double.class);
        var ints = List.of(count, lookup.findVarHandle(self, "other", int.class), fixed, count.withInvokeExactBehavior(), small);
        site("add", ints, holders, none, (h, o, v) -> (int) h.getAndAdd(o, 2));
        site("widened", ints, holders, none, (h, o, v) -> (long) h.getAndBitwiseOrRelease(o, (byte) 16));
        site("dropped", ints, holders, none, (h, o, v) -> { h.getAndSet(o, 7); return h.getOpaque(o); });
        site("final", List.of(fixed), holders, none, (h, o, v) -> { h.setRelease(o, 7); return null; });
        site("exact", List.of(count.withInvokeExactBehavior()), holders, none, (h, o, v) -> (int) h.get(o));
        site("byte", List.of(small), holders, of((byte) 0, (byte) -1), (h, o, v) -> (byte) h.compareAndExchange(o, (byte) v, (byte) -1));
        site("boolean", List.of(flag), holders, of(1, 2), (h, o, v) -> h.compareAndSet(o, false, true));
        site("no sum", List.of(flag), holders, none, (h, o, v) -> (boolean) h.getAndAdd(o, true));
        site("double", List.of(real), holders, of(1, 2), (h, o, v) -> (double) h.getAndAddAcquire(o, 1.5f));
        Object[] texts = of("a", null, 1, new StringBuilder("b"), "c");
        site("swap", List.of(text), holders, texts, (h, o, v) -> (String) h.getAndSet(o, v));
        site("expected", List.of(text), holders, texts, (h, o, v) -> h.compareAndSet(o, v, null));
        site("static", List.of(lookup.findStaticVarHandle(self, "total", long.class)), none, of(1, 2), (h, o, v) -> (long) h.getAndAdd(3));
        site("static text", List.of(lookup.findStaticVarHandle(self, "label", String.class)), none, texts, (h, o, v) -> { h.setVolatile(v); return label; });

        Object[] indices = of(0, 1, 2, 3, -1, Integer.MAX_VALUE, Integer.MIN_VALUE);
        site("longs", List.of(MethodHandles.arrayElementVarHandle(long[].class)), of(new long[] {1, 2, 3}, new int[3], null), indices,
            (h, o, v) -> (long) h.getAndAdd(o, (int) v, 1L) + (long) h.get(o, (int) v));
        site("objects", List.of(MethodHandles.arrayElementVarHandle(CharSequence[].class)), of(new CharSequence[1], new String[1], new Object[1]), texts,
            (h, o, v) -> { h.setRelease(o, 0, v); return (CharSequence) h.getAcquire(o, 0); });
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            site("view", List.of(MethodHandles.byteArrayViewVarHandle(int[].class, order)), of(new byte[] {1, 2, 3, 4, 5, -6}, new byte[1]), indices,
                (h, o, v) -> { h.set(o, (int) v, (int) h.get(o, (int) v) + 1); return Arrays.toString((byte[]) o); });
        }

        MethodType sum = methodType(long.class, long.class, int.class);
        MethodHandle add = lookup.findStatic(self, "add", sum), length = lookup.findVirtual(CharSequence.class, "length", methodType(int.class));
        var sums = List.of(add, lookup.findStatic(self, "subtract", sum), MethodHandles.dropArguments(MethodHandles.identity(long.class), 1, int.class), length);
        site("static call", sums, none, none, (h, o, v) -> (long) h.invokeExact(1L << 40, 2));
        site("converted call", sums, none, none, (h, o, v) -> h.invoke(1, 2));
        site("interface call", List.of(length, add), of("abc", new StringBuilder(), null), none, (h, o, v) -> (int) h.invokeExact((CharSequence) o));
        site("private call", List.of(lookup.findVirtual(self, "secret", methodType(String.class))), of(holders[0], null), none,
            (h, o, v) -> (String) h.invokeExact((HandleSites) o));
        site("default call", List.of(lookup.findVirtual(Stack.class, "stream", methodType(java.util.stream.Stream.class))), of(new Stack<>()), none,
            (h, o, v) -> ((java.util.stream.Stream<?>) h.invokeExact((Stack<?>) o)).count());
        site("constructor", List.of(lookup.findConstructor(StringBuilder.class, methodType(void.class, String.class))), of("made"), none,
            (h, o, v) -> (StringBuilder) h.invokeExact((String) o));
    }
}
