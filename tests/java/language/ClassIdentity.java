import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;

/** Classes that are not what their names say, and a field that libraries find by its place. */
public class ClassIdentity {
    public static class PassesItself implements Runnable {
        public void run() { take(this); }
    }

    public static class ReturnsItself implements Runnable {
        ReturnsItself self() { return this; }
        public void run() { System.out.println(self() == this); }
    }

    public static class KeepsToItself implements Runnable {
        int count = 41;
        private int next() { return ++count; }
        public void run() { System.out.println(next() + " " + (this instanceof KeepsToItself)); }
    }

    static void take(PassesItself template) {
        System.out.println(PassesItself.class.isInstance(template));
    }

    static class OneBoolean { boolean first; }
    static class BooleanAndObject { boolean first; volatile Object second; }

    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"PassesItself", "ReturnsItself", "KeepsToItself"}) {
            byte[] bytes = ClassIdentity.class.getResourceAsStream("ClassIdentity$" + name + ".class").readAllBytes();
            try {
                ((Runnable) MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getConstructor().newInstance()).run();
            } catch (VerifyError e) {
                System.out.println(name + " does not verify as a hidden class");
            }
        }

        ClassLoader liar = new ClassLoader() {
            @Override protected Class<?> findClass(String name) { return name.equals("void") ? void.class : int.class; }
        };
        for (String name : new String[] {"int", "void", "[Lint;"}) {
            try {
                System.out.println(Class.forName(name, false, liar));
            } catch (ClassNotFoundException e) {
                System.out.println(e);
            }
        }

        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        for (Class<?> twin : new Class<?>[] {OneBoolean.class, BooleanAndObject.class}) {
            Field value = String.class.getDeclaredField("value");
            unsafe.putBoolean(value, unsafe.objectFieldOffset(twin.getDeclaredField("first")), true);
            System.out.println(((byte[]) value.get("abc")).length);
        }
    }
}
