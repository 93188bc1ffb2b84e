// The option ends the process at once, with no handler or shutdown hook run. It ignores errors that Java code throws.
// @options -Xmx16m -XX:+ExitOnOutOfMemoryError
// @exits 3
public class ExitOnFullHeap {
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        try {
            java.nio.ByteBuffer.allocateDirect(1 << 30);
        } catch (OutOfMemoryError e) {
            System.out.println("direct memory is refused");
        }
        try {
            System.out.println(new byte[32 << 20].length);
        } catch (OutOfMemoryError e) {
            System.out.println("caught");
        }
    }
}
