import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;

/** The edges of the natives that belong to the VM: their answers, exceptions and messages. */
// @options -ea:NativeEdges$Loud -da:NativeEdges$Quiet -Dgreeting=héllo
public class NativeEdges {
    interface Action { void run() throws Throwable; }

    static void show(String label, Callable<Object> question) {
        attempt(label, () -> System.out.println(label + " = " + Arrays.deepToString(new Object[] {question.call()})));
    }

    static void attempt(String label, Action action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            System.out.println(label + ": " + thrown + (thrown.getCause() == null ? "" : " <- " + thrown.getCause()));
        }
    }

    static void arrayCopies() {
        Object[] operands = {new int[3], new long[3], new boolean[3], new String[] {"a", null, "c"},
            new Object[] {"a", 1, "c"}, new Integer[] {1, 2, 3}, new int[3][1], "text"};
        int[][] ranges = {{0, 0, 3}, {0, 0, 0}, {-1, 0, 1}, {0, -1, 1}, {0, 0, -1}, {2, 0, 2}, {0, 2, 2}, {3, 3, 0},
            {4, 0, 0}, {Integer.MAX_VALUE, 0, Integer.MAX_VALUE}};
        for (Object source : operands)
            for (Object model : operands)
                for (int[] range : ranges) {
                    Object target = model instanceof String ? model : Array.newInstance(model.getClass().getComponentType(), 3);
                    attempt("copy", () -> System.arraycopy(source, range[0], target, range[1], range[2]));
                    if (target instanceof String[] strings) System.out.println(Arrays.toString(strings));
                }
    }

    static void reflectiveArrays() {
        Object[] values = {true, (byte) -1, 'c', (short) -2, 3, 4L, 5f, 6d, "text", null};
        for (Object array : new Object[] {new boolean[1], new byte[1], new char[1], new short[1], new int[1],
                new long[1], new float[1], new double[1], new String[1], "text", null}) {
            for (Object value : values) show("set", () -> { Array.set(array, 0, value); return Array.get(array, 0); });
            show("getInt", () -> Array.getInt(array, 0));
            show("getDouble", () -> Array.getDouble(array, 0));
            show("getBoolean", () -> Array.getBoolean(array, 0));
            show("setShort", () -> { Array.setShort(array, 0, (short) -7); return Array.get(array, 0); });
            show("past the end", () -> Array.get(array, 1));
            show("before the start", () -> Array.getLong(array, -1));
            show("length", () -> Array.getLength(array));
        }
        show("void", () -> Array.newInstance(void.class, 1));
        show("negative", () -> Array.newInstance(int.class, -1));
        show("negative inner", () -> Array.newInstance(int.class, 0, -1));
        show("no dimensions", () -> Array.newInstance(int.class));
        show("many dimensions", () -> Array.newInstance(int[].class, new int[255]));
        show("grid", () -> Array.newInstance(String[].class, 2, 1));
    }

    @Retention(RetentionPolicy.RUNTIME) @Target({ElementType.TYPE_USE, ElementType.RECORD_COMPONENT})
    @interface Unit { String value(); long scale() default 1L << 40; double[] bounds() default {0.5, 2}; }
    record Span(@Unit("m") double length, List<@Unit("s") String> names) {}
    private static final class Member {}
    abstract static class Shape { Shape() {} }
    static class Loud {}
    static class Quiet {}
    static long widen(long a, double b, CharSequence c) { return a + (long) b; }

    static void classes() throws Exception {
        class Local {}
        for (Class<?> type : new Class<?>[] {int.class, void.class, int[].class, Member.class, Member[][].class,
                Local.class, new Object() {}.getClass(), Runnable.class, Runnable[].class, Span.class, Unit.class}) {
            show(type.getName(), () -> Arrays.asList(type.getModifiers(), type.getSuperclass(),
                List.of(type.getInterfaces()), type.getSimpleName(), type.getDeclaringClass(), type.getEnclosingMethod(),
                type.getNestHost(), type.isRecord(), type.getSigners(), type.getModule().getName(),
                type.getProtectionDomain().getCodeSource() != null));
        }
        for (String name : new String[] {"", "[", "[I", "[V", "[[Ljava.lang.String;", "[Lno.Such;", "java/lang/String",
                "no.Such", "int", "a..b", "Ljava.lang.String;"}) {
            show("boot " + name, () -> Class.forName(name, false, null));
            show("app " + name, () -> Class.forName(name));
        }
        for (RecordComponent component : Span.class.getRecordComponents())
            show(component.getName(), () -> List.of(component.getAnnotatedType(), component.getAccessor()));
        show("assertions", () -> List.of(Loud.class.desiredAssertionStatus(), Quiet.class.desiredAssertionStatus()));
        ClassLoader.getSystemClassLoader().setClassAssertionStatus("Other", true);
        show("directives", () -> List.of(Loud.class.desiredAssertionStatus(), Quiet.class.desiredAssertionStatus()));
        Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        show("a generated package is listed as null", () -> Arrays.asList(Package.getPackages()).contains(null));
        show("boot package", () -> Object.class.getPackage() + " " + Arrays.asList(Package.getPackages()).contains(List.class.getPackage()));
    }

    static void calls() throws Exception {
        Method widen = NativeEdges.class.getDeclaredMethod("widen", long.class, double.class, CharSequence.class);
        for (Object[] arguments : new Object[][] {{'a', 2f, "c"}, {1, 2, null}, {1d, 2, "c"}, {null, 2, "c"},
                {"a", 2, "c"}, {1, 2, 3}, {1, 2}, null})
            show("invoke", () -> widen.invoke(null, arguments));
        show("receiver", () -> String.class.getMethod("length").invoke(1));
        show("thrown", () -> String.class.getMethod("charAt", int.class).invoke("", 1));
        show("polymorphic", () -> MethodHandle.class.getMethod("invokeExact", Object[].class)
            .invoke(MethodHandles.constant(int.class, 1), (Object) new Object[0]));
        show("abstract", () -> Shape.class.getDeclaredConstructor().newInstance());
    }

    static class Definer extends ClassLoader {
        void defineBadly(byte[] bytes) {
            attempt("past the end", () -> defineClass(null, bytes, 1, bytes.length));
            attempt("negative", () -> defineClass(null, bytes, 0, -1));
            attempt("wrong name", () -> defineClass("Other", bytes, 0, bytes.length));
            show("direct", () -> defineClass(null, ByteBuffer.allocateDirect(bytes.length + 3).position(3).put(bytes).position(3), null));
        }
    }

    @SuppressWarnings("deprecation")
    static void threads() throws Exception {
        attempt("sleep", () -> Thread.sleep(-1));
        attempt("wait", () -> new Object().wait(-1));
        CountDownLatch done = new CountDownLatch(1);
        Thread waiter = new Thread("waiter") {
            @Override public void run() { attempt("await", done::await); }
        };
        show("new", waiter::getStackTrace);
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.yield();
        show("parked", () -> Arrays.stream(waiter.getStackTrace()).map(StackTraceElement::getMethodName).limit(4).toList());
        show("listed", () -> Thread.getAllStackTraces().containsKey(waiter));
        done.countDown();
        waiter.join();
        show("ended", waiter::getStackTrace);
        attempt("stop an ended thread", waiter::stop);
        attempt("stop this thread", Thread.currentThread()::stop);
    }

    public static void main(String[] args) throws Exception {
        arrayCopies();
        reflectiveArrays();
        classes();
        calls();
        new Definer().defineBadly(NativeEdges.class.getResourceAsStream("NativeEdges$Loud.class").readAllBytes());
        threads();
        show("property", () -> System.getProperty("greeting").chars().boxed().toList());
    }
}
