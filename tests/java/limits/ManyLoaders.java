// Dropped loaders are unloaded with their compiled code, even while a long-lived call site has cached their classes.
// @options -Xmx64m
// @arguments 10000
// @long-arguments 100000
// @expect all ^memory flat
import java.lang.ref.WeakReference;
import java.util.function.IntUnaryOperator;

public class ManyLoaders extends ClassLoader {
    public static class Guest implements IntUnaryOperator {
        static final int[] TABLE = new int[1000];
        public int applyAsInt(int x) { return TABLE[x % TABLE.length] += x; }
    }

    static long sum;
    static WeakReference<ClassLoader> first;

    public static void main(String[] args) throws Exception {
        byte[] bytes = ManyLoaders.class.getResourceAsStream("ManyLoaders$Guest.class").readAllBytes();
        Footprint.watch(Integer.parseInt(args[0]), index -> {
            ManyLoaders loader = new ManyLoaders();
            if (index == 0) first = new WeakReference<>(loader);
            var guest = (IntUnaryOperator) loader.defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            for (int i = index % 50 == 0 ? 1100 : 2; i > 0; i--) sum += guest.applyAsInt(i + index);
        });
        System.gc();
        System.out.println(sum + ", first loader unloaded: " + (first.get() == null));
    }
}
