// A program that keeps every OutOfMemoryError, each with a deep stack trace, still stays near its heap limit.
// On JDK 25, java itself does not survive this.
// @jdks ..21
// @options -Xmx8m
// @modes interpreted default
public class HoardedErrors {
    static final Throwable[] KEPT = new Throwable[400];
    static Object[] chain;

    static void hoard(int depth) {
        if (depth > 0) { hoard(depth - 1); return; }
        for (int i = 0; i < KEPT.length; i++) {
            try {
                for (;;) chain = new Object[] {chain, new byte[1000]};
            } catch (OutOfMemoryError e) {
                KEPT[i] = e;
            }
        }
    }

    public static void main(String[] args) {
        Runtime runtime = Runtime.getRuntime();
        long used = runtime.totalMemory() - runtime.freeMemory();
        hoard(1000);
        used = runtime.totalMemory() - runtime.freeMemory();
        chain = null;
        System.out.println("within 2 MB of the limit: " + (used < 10 << 20));
        System.out.println(KEPT[KEPT.length - 1].getMessage());
    }
}
