// @rvm-options --log=jit
// @modes optimised optimised-stressed
// @options -XX:-OmitStackTraceInFastThrow
// @expect all \] deoptimised LibraryExpansions\.product
// @expect all \] deoptimised LibraryExpansions\$Sheep\.copy
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.LongSupplier;

/** Methods of the library that the optimiser expands or calls without a frame, first with usual values and then with others. */
public class LibraryExpansions {
    static final Runnable LAMBDA = () -> {};
    static final Class<?>[] CLASSES = {Object.class, Integer.class, int.class, Runnable.class, String[].class, LAMBDA.getClass()};

    static class Sheep implements Cloneable {
        boolean shorn = true;
        byte legs = -4;
        char mark = '\uffee';
        long weight = 1L << 40;
        float height = 0.5f;
        Object name = "Dolly";

        Sheep copy() {
            try {
                return (Sheep) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(new Object[] {shorn, legs, mark, weight, height, name, getClass().getName()});
        }
    }

    static class Ram extends Sheep {}

    static long product(long a, long b) {
        return Math.multiplyExact(a, b);
    }

    static int length(Object array) {
        return Array.getLength(array);
    }

    static int matrix(int columns) {
        long[][] rows = new long[3][columns];
        if (columns > 0) rows[1][0] = 7;
        return Arrays.deepHashCode(rows) + Arrays.deepHashCode(new String[2][columns][]);
    }

    static int describe(Class<?> type) {
        return String.valueOf(type.getSuperclass()).hashCode() + (type.isHidden() ? 1 : 0);
    }

    /** The element that was read before the call must be read again. */
    static int overwritten(String text, char[] chars) {
        int before = chars[0];
        text.getChars(0, 1, chars, 0);
        return before * 1000 + chars[0];
    }

    static void attempt(String label, LongSupplier action) {
        try {
            Hot.show(label, action.getAsLong());
        } catch (RuntimeException e) {
            Hot.show(label, e.getClass().getName());
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        char[] chars = new char[1];
        Sheep sheep = new Sheep();
        for (int i = 0; i < 2000; i++) {
            sheep.weight += i;
            sum += product(i - 1000L << 20, -i) + length(i % 2 == 0 ? chars : CLASSES) + matrix(i % 5) + sheep.copy().hashCode();
            sum += describe(CLASSES[i % CLASSES.length]) + overwritten(i % 3 == 0 ? "a" : "b", chars);
            sum += Double.doubleToLongBits(Math.pow(i * 0.37, 2));
        }
        Hot.show("sum", sum);
        attempt("smallest", () -> product(Long.MIN_VALUE, 1));
        attempt("negated", () -> product(Long.MIN_VALUE, -1));
        attempt("just too large", () -> product(1L << 32, 1L << 31));
        attempt("no array", () -> length("text"));
        attempt("null", () -> length(null));
        attempt("negative", () -> matrix(-1));
        attempt("subclass", () -> new Ram().copy().hashCode());
    }
}
