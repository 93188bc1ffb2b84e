// A thread that C code started recurses as deep as its stack allows on java, and C code always runs on that stack.
import java.nio.file.*;

public class AttachedThreads {
    static native void runOnNewThread(int stackKilobytes, int depth);
    static native boolean isOnOwnStack();
    static native void throughC();

    static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }
    public static int reflect(int n) throws Exception {
        return n == 0 ? 0 : 1 + (int) AttachedThreads.class.getMethod("reflect", int.class).invoke(null, n - 1);
    }

    static void overflow(Runnable endless) {
        try {
            endless.run();
        } catch (StackOverflowError e) {
            System.out.println("overflow");
        }
    }

    static void callback(int depth) throws Exception {
        System.out.println(depth(depth) + " " + reflect(depth / 20) + " " + isOnOwnStack());
        overflow(() -> depth(-1));
        overflow(AttachedThreads::throughC);
        System.gc();
        Path osName = Path.of("/proc/thread-self/comm");
        String before = Files.readString(osName);
        Thread.currentThread().setName("not C's choice");
        System.out.println(Files.readString(osName).equals(before));
    }

    public static void main(String[] args) {
        System.loadLibrary("attached");
        runOnNewThread(1024, 8000);
        runOnNewThread(256, 1000);
        runOnNewThread(16384, 120_000);
    }
}
