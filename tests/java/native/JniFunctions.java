// @jdks 17..
// Every family of JNI functions, called from functions.c, with collections in between.
import java.nio.*;
import java.util.*;

public class JniFunctions {
    interface Greeter { default String greet() { return "hello"; } }

    static class Base implements Greeter {
        boolean z; byte b; char c; short s; int i; long j; float f; double d; Object l;
        static boolean sz; static byte sb; static char sc; static short ss; static int si;
        static volatile long sj; static float sf; static double sd; static Object sl;

        Base() {}
        Base(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
            System.out.println(List.of(getClass().getName(), z, b, (int) c, s, i, j, f, d, l));
        }
        boolean z(boolean v) { return !v; }
        byte b(byte v) { return (byte) (v - 1); }
        char c(char v) { return (char) (v - 1); }
        short s(short v) { return (short) (v - 1); }
        int i(int v) { return v - 1; }
        long j(long v) { return v - 1; }
        float f(float v) { return v / 2; }
        double d(double v) { return v / 2; }
        Object l(Object v) { System.gc(); return "base " + v; }
        static boolean sz(boolean v) { return v; }
        static byte sb(byte v) { return (byte) -v; }
        static char sc(char v) { return (char) -v; }
        static short ss(short v) { return (short) -v; }
        static int si(int v) { return -v; }
        static long sj(long v) { return -v; }
        static float sf(float v) { return -v; }
        static double sd(double v) { return -v; }
        static Object sl(Object v) { return "static " + v; }
    }

    static class Derived extends Base {
        int i(int v) { return v + 1; }
        double d(double v) { return v * 2; }
        Object l(Object v) { return "derived " + v; }
    }

    static class Defined { public String toString() { return "defined"; } }

    static native void members(Object derived);
    static native void arrays();
    static native void strings(String text);
    static native void references(Object strong);
    static native void failures();
    static native void classes(ClassLoader loader, byte[] classFile);
    static native void buffers(ByteBuffer direct, ByteBuffer heap);
    static native void threads();
    static native void register(boolean on);
    static native int registered(int value);
    static native String overloaded(int[] a, String b);
    static native String overloaded(long a);
    static native int \u00fcnder_score$();
    static native void missing(int[] a, String b);
    static native boolean wideBoolean();
    static native byte wideByte();
    static native char wideChar();
    static native short wideShort();
    static native Object thrower(Throwable exception);
    static synchronized native boolean holdsClass();
    synchronized native boolean holdsThis();
    static native float few(int a, float b, Object c, double d, long e);
    native double many(byte a, float b, char c, double d, short e, float f, long g, double h, String i, float j,
        int k, double l, boolean m, float n, int o, double p, float q, long r, double s, String t, int u, float v);

    static void show(String label, Object value) { System.out.println(label + ": " + value); }
    static void collect() { System.gc(); }

    static void fromThread() {
        Thread thread = Thread.currentThread();
        show("attached", thread.getName() + " " + thread.isDaemon() + " " + thread.getThreadGroup().getName());
    }

    static void attempt(Runnable action) {
        try {
            action.run();
        } catch (Throwable e) {
            show("threw", e);
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("functions");
        members(new Derived());
        arrays();
        for (String text : List.of("", "plain", "caf\u00e9\0", "\u20ac\ud83d\ude00\ud800")) strings(text);
        references(new Object());
        failures();
        classes(new ClassLoader(null) {}, JniFunctions.class.getResourceAsStream("JniFunctions$Defined.class").readAllBytes());
        buffers(ByteBuffer.allocateDirect(5).put(0, (byte) 7), ByteBuffer.allocate(5));
        threads();
        for (boolean on : new boolean[] {true, false, true}) {
            register(on);
            attempt(() -> show("registered", registered(20)));
        }
        show("names", List.of(overloaded(null, null), overloaded(1), \u00fcnder_score$()));
        attempt(() -> missing(null, null));
        attempt(() -> thrower(new IllegalStateException("from C")));
        show("narrowed", List.of(wideBoolean(), wideByte(), (int) wideChar(), wideShort()));
        show("locks", List.of(holdsClass(), new JniFunctions().holdsThis(), Thread.holdsLock(JniFunctions.class)));
        double sum = 0;
        for (int n = 0; n < 3000; n++) {
            sum += few(-n, 1.5f, n % 2 == 0 ? null : "", 0.25, 1L << 20);
            sum += new JniFunctions().many((byte) -1, 2, '\uffff', 4, (short) -5, 6, 1L << 33, 8, "nine", 10, n, 12, true,
                14, -15, 16, 17, -18, 19, "twenty", 21, 22);
        }
        show("sum", sum);
    }
}
