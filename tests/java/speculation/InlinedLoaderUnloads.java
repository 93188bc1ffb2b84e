// A loader dies although its methods were inlined into the application's code, and its classes are in that code's profiles.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised retired optimised code of InlinedLoaderUnloads\.use\(.* for a class or constant that has died
import java.lang.ref.WeakReference;
import java.util.function.IntUnaryOperator;

public class InlinedLoaderUnloads {
    public static class Plugin implements IntUnaryOperator {
        static final int[] TABLE = {3, 5, 7, 11};
        static int calls;

        public int applyAsInt(int x) {
            return TABLE[x & 3] + calls++;
        }
    }

    static long total;

    static int use(Object plugin, int x) {
        Object[] holder = new IntUnaryOperator[1];
        holder[0] = plugin;
        return plugin instanceof IntUnaryOperator operator ? operator.applyAsInt(x) : 0;
    }

    static WeakReference<ClassLoader> runPlugin() throws Exception {
        Hot.CopyLoader loader = new Hot.CopyLoader();
        Object plugin = loader.copy("InlinedLoaderUnloads$Plugin", null).getConstructor().newInstance();
        Hot.warm(i -> total += use(plugin, i));
        return new WeakReference<>(loader);
    }

    /** A compilation that is under way may hold the loader for a moment. */
    static boolean dies(WeakReference<ClassLoader> loader) {
        for (int i = 0; i < 100 && !loader.refersTo(null); i++) {
            System.gc();
            Hot.pause();
        }
        return loader.refersTo(null);
    }

    public static void main(String[] args) throws Exception {
        // A later plugin may get the address of an earlier one's class, which a stale guard would accept.
        for (int round = 0; round < 4; round++) {
            Hot.show("unloaded", dies(runPlugin()));
            Hot.show("total", total + use((IntUnaryOperator) x -> -x, round));
        }
    }
}
