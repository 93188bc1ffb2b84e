import java.io.*;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Prints what could go wrong if a cache linked these sites before the program ran. */
public class Lambdas {
    interface Noisy {
        Object MADE = say("Noisy is initialised");
        int get();
        default int twice() { return 2 * get(); }
    }

    interface Quiet extends Serializable {
        String get();
    }

    record Point(int x, String name) {}

    static Object say(String text) {
        System.out.println(text);
        return text;
    }

    public static void main(String[] args) throws Throwable {
        say("main begins");
        Noisy noisy = () -> 21;
        say("twice is " + noisy.twice());

        int step = args.length + 1, sum = 0;
        IntUnaryOperator add = n -> n + step;
        for (int i = 0; i < 5000; i++) sum = add.applyAsInt(sum);
        say(sum + " " + new Point(sum, "p") + " " + new Point(1, "p").equals(new Point(1, "p")));

        Quiet quiet = () -> "quiet " + step;
        for (Object lambda : new Object[] {add, quiet, (Supplier<Object>) Object::new}) {
            Class<?> type = lambda.getClass(), implemented = type.getInterfaces()[0];
            say((type.getProtectionDomain() == Lambdas.class.getProtectionDomain()) + " " + type.getNestHost() + " "
                    + implemented.getProtectionDomain().getCodeSource());
        }
        var bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(quiet);
        say(((Quiet) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).get());

        var concat = MethodHandles.lookup().findVirtual(String.class, "concat", MethodType.methodType(String.class, String.class));
        say((String) MethodHandles.filterReturnValue(concat, concat.bindTo("by ")).invokeExact("han", "dle"));
    }
}
