// What a lambda's class looks like, how it converts values, and how it fails.
import java.io.*;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

public class LambdaShapes extends AbstractList<String> {
    interface Marker { int LOADED = announce("Marker"); default void mark() {} }
    interface Narrow { String get(); }
    interface Bridged extends Supplier<String>, Narrow {}
    interface ByteSink { double accept(byte value); }
    interface Private {
        private String secret() { return "secret"; }
        default Supplier<String> reveal() { return this::secret; }
    }
    static class Late { static { announce("Late"); } static int value() { return 7; } }

    public String get(int index) { return "element"; }
    public int size() { return 1; }
    static int announce(String name) { System.out.println("initialising " + name); return 0; }
    static double twice(double value) { return 2 * value; }
    static <T> T unchecked(Object value) { @SuppressWarnings("unchecked") T cast = (T) value; return cast; }
    static <T> T same(T value) { return value; }
    static Runnable stateless() { return () -> {}; }
    static Supplier<String> capturing(long a, String b, double c, boolean d) { return () -> a + b + c + d; }

    static String shape(Object lambda) {
        Class<?> c = lambda.getClass();
        var members = new TreeSet<String>();
        for (Member[] group : new Member[][] {c.getDeclaredFields(), c.getDeclaredMethods(), c.getDeclaredConstructors()})
            for (Member member : group) members.add(member.toString().replace(c.getName(), "*"));
        return c.getName().replaceAll("\\d*/0x\\p{XDigit}+", "N") + " " + c.getModifiers() + c.isHidden() + c.getNestHost()
            + (c.getProtectionDomain() == LambdaShapes.class.getProtectionDomain()) + Arrays.toString(c.getInterfaces()) + members;
    }

    static Object serialForm(Object lambda) throws Exception {
        Method replace = lambda.getClass().getDeclaredMethod("writeReplace");
        replace.setAccessible(true);
        var form = (SerializedLambda) replace.invoke(lambda);
        var captured = new ArrayList<Object>();
        for (int i = 0; i < form.getCapturedArgCount(); i++) captured.add(form.getCapturedArg(i));
        return form + " " + captured;
    }

    public static void main(String[] args) {
        Report.of("stateless", () -> shape(stateless()) + (stateless() == stateless()));
        Report.of("capturing", () -> shape(capturing(1, "b", 2, true)) + capturing(1L << 40, null, -0.0, false).get());
        Report.of("marker", () -> shape((Runnable & Marker) () -> {}));
        Report.of("bridged", () -> { Bridged b = () -> "x"; return shape(b) + ((Supplier<String>) b).get() + ((Narrow) b).get(); });
        Report.of("late", () -> { IntSupplier s = Late::value; announce("nothing yet"); return s.getAsInt(); });
        Report.of("private", () -> new Private() {}.reveal().get());
        Report.of("protected", () -> { BiConsumer<Integer, Integer> c = new LambdaShapes()::removeRange; c.accept(0, 0); return "ok"; });
        Report.of("constructor", () -> ((Function<Integer, List<String>>) ArrayList::new).apply(3));
        Report.of("widening", () -> ((ByteSink) LambdaShapes::twice).accept((byte) -3));
        Report.of("unboxing", () -> ((Function<Character, Double>) LambdaShapes::twice).apply('a'));
        Report.of("boxing", () -> ((LongFunction<Object>) LambdaShapes::same).apply(5).getClass());
        Report.of("result", () -> ((ToLongFunction<Integer>) LambdaShapes::same).applyAsLong(5));
        Report.of("boolean result", () -> ((Predicate<Boolean>) LambdaShapes::same).test(true));
        Report.of("dropped result", () -> { ((DoubleConsumer) LambdaShapes::twice).accept(1); return "ok"; });
        Report.of("object's method", () -> ((Function<Runnable, Object>) Runnable::getClass).apply(new Thread()));
        Report.of("null argument", () -> ((Function<Double, Double>) LambdaShapes::twice).apply(null));
        Report.of("null receiver", () -> ((Function<String, Integer>) String::length).apply(null));
        Report.of("wrong argument", () -> LambdaShapes.<Function<Object, ?>>unchecked((Function<String, Integer>) String::length).apply(1));
        Report.of("wrong result", () -> ((ToIntFunction<String>) LambdaShapes::unchecked).applyAsInt("s"));
        int number = args.length + 4;
        String text = "t" + number;
        Report.of("serial", () -> serialForm((Supplier<String> & Serializable) () -> text + number));
        Report.of("serial bound", () -> serialForm((Supplier<String> & Serializable) text::trim));
        Report.of("serial interface", () -> serialForm((ToIntFunction<List<?>> & Serializable) List::size));
        Report.of("serial inherited", () -> serialForm((Function<Stack<?>, ?> & Serializable) Stack::stream));
        Report.of("serial constructor", () -> serialForm((Supplier<Object> & Serializable) Object::new));
    }
}
