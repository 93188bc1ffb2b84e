// @options -Xmx16m
// @rvm-options --log=jit --opt-threshold=50
// @modes default
// @expect all running out of memory

/** Escape analysis moves the allocation out of its `try`, to where the array is stored. The handler must still run. */
public class FullHeapInHandler {
    static Object[] head;

    static Object[] tryToLink(Object[] next) {
        try {
            return new Object[] {next, null, null, null, null, null};
        } catch (OutOfMemoryError e) {
            return null;
        }
    }

    static boolean grow() {
        return (head = tryToLink(head)) != null;
    }

    public static void main(String[] args) {
        Hot.warm(i -> {
            if (!grow() || i % 100 == 0) head = null;
        });
        while (grow()) {}
        System.out.println("handled");
    }
}
