// @jdks 17..
import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;

/** Reflection on every type of field and parameter, with the messages of its errors. */
public class ReflectiveAccessors {
    static class Fields {
        boolean z; byte b; char c; short s; int i; long j; float f; double d; Object o; String t; Runnable r;
        volatile boolean vz; volatile long vj; volatile String vt;
        static byte sb; static double sd; static String st; static volatile int svi;
        final int fixed = Integer.parseInt("1");
        static final Object CONSTANT = "constant";
    }
    record Point(int x) {}
    interface Greeter { default String greet() { return "default"; } private String secret() { return "secret"; } static int one() { return 1; } }
    static class Base { String who() { return "base"; } private String own() { return "own"; } Base() { System.out.println("base made"); } }
    static class Calls extends Base implements Greeter {
        Calls() {}
        Calls(long a, String b, double c, char d) { System.out.println(a + b + c + d); }
        @Override String who() { return "calls"; }
        static String wide(boolean z, byte b, char c, short s, int i, long j, float f, double d, int[] array) { return "" + z + b + c + s + i + j + f + d + array.length; }
        static long three(long a, Comparable<?> b, Object c) { return a; }
        static void fail(String text) { Object o = text; Integer number = (Integer) o; number.hashCode(); }
    }
    static class Slow {
        static final CountDownLatch GO = new CountDownLatch(1);
        static Method method;
    }
    /** Hands an accessor to another thread while it is still being initialised. */
    static class Early {
        static int value;
        static {
            try {
                Slow.method = Early.class.getDeclaredMethod("value");
                Slow.method.invoke(null);
                Slow.GO.countDown();
                Thread.sleep(50);
                value = 42;
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }
        static int value() { return value; }
    }

    static void show(String label, Callable<Object> action) {
        try {
            System.out.println(label + " = " + action.call());
        } catch (Throwable e) {
            System.out.println(label + " ! " + e + (e.getCause() == null ? "" : " from " + e.getCause().getClass()));
        }
    }

    static Method method(Class<?> owner, String name) {
        return Arrays.stream(owner.getDeclaredMethods()).filter(method -> method.getName().equals(name)).findAny().get();
    }

    public static void main(String[] arguments) throws Exception {
        var target = new Fields();
        for (Field field : Fields.class.getDeclaredFields()) {
            field.setAccessible(true);
            for (Object value : new Object[] {true, (byte) -1, 'c', (short) -2, 3, 4L << 40, 5.5f, 6.5, "text", null}) {
                show(field.getName() + " " + value, () -> { field.set(target, value); return field.get(target); });
            }
            show("as long", () -> field.getLong(target));
            show("of another", () -> field.get("other"));
            show("set on another", () -> { field.setInt("other", 1); return null; });
            show("of null", () -> { try { return field.get(null); } catch (NullPointerException e) { return "null"; } });
        }
        show("record", () -> { Field x = Point.class.getDeclaredField("x"); x.setAccessible(true); x.set(new Point(1), 2); return x; });

        var calls = Calls.class.getDeclaredConstructor().newInstance();
        Constructor<?> four = Calls.class.getDeclaredConstructor(long.class, String.class, double.class, char.class);
        show("four", () -> four.newInstance(1, "b", 2f, 'd').getClass());
        show("four wrong", () -> four.newInstance(1, 2, 2f, 'd'));
        show("four short", () -> four.newInstance(1));
        show("virtual", () -> method(Base.class, "who").invoke(calls));
        show("private", () -> method(Base.class, "own").invoke(calls));
        show("default", () -> method(Greeter.class, "greet").invoke(calls));
        show("secret", () -> method(Greeter.class, "secret").invoke(calls));
        show("static", () -> method(Greeter.class, "one").invoke("ignored"));
        show("receiver", () -> method(Base.class, "who").invoke("other"));
        show("native", () -> Object.class.getMethod("getClass").invoke(new int[0]));
        show("wide", () -> method(Calls.class, "wide").invoke(null, true, (byte) 1, 'c', (byte) 2, 'd', 3, 4L, 5f, new int[6]));
        show("narrowing", () -> method(Calls.class, "three").invoke(null, 1.0, "b", "c"));
        show("interface", () -> method(Calls.class, "three").invoke(null, 1, new Object(), "c"));
        show("null number", () -> method(Calls.class, "three").invoke(null, null, "b", "c"));
        show("own cast", () -> method(Calls.class, "fail").invoke(null, "text"));
        show("own null", () -> method(Calls.class, "fail").invoke(null, (Object) null));
        show("caller", () -> MethodHandles.class.getMethod("lookup").invoke(null));
        show("caller, no adapter", () -> ClassLoader.class.getMethod("getSystemClassLoader").invoke(null) != null);
        show("other caller", () -> Field.class.getMethod("getInt", Object.class).invoke(Fields.class.getDeclaredField("i"), target));
        show("serial", () -> sun.reflect.ReflectionFactory.getReflectionFactory()
                .newConstructorForSerialization(Calls.class, Base.class.getDeclaredConstructor()).newInstance().getClass());
        try {
            method(Calls.class, "fail").invoke(null, "text");
        } catch (InvocationTargetException e) {
            System.out.println(Arrays.toString(e.getCause().getStackTrace()));
        }

        long sum = 0;
        Method three = method(Calls.class, "three");
        Field number = Fields.class.getDeclaredField("j");
        for (int round = 0; round < 3000; round++) {
            number.setLong(target, (long) three.invoke(null, round, "b", null));
            sum += number.getLong(target);
        }
        System.out.println(sum);

        var other = new FutureTask<>(() -> { Slow.GO.await(); return Slow.method.invoke(null); });
        new Thread(other).start();
        System.out.println(Early.value() + " " + other.get());
    }
}
