// @options -Xmx3g
/** Allocates at each of ten million levels. */
public class DeepRecursion {
    static volatile Object last;

    static long descend(int depth) {
        if (depth == 0) return 0;
        last = new int[200];
        return descend(depth - 1) + depth;
    }

    public static void main(String[] args) {
        new Thread(null, () -> System.out.println(descend(10_000_000)), "deep", 1L << 30).start();
    }
}
