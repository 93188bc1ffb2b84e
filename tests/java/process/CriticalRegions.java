// An array stays in place during a critical region. One that never ends holds up collections, but not thread dumps,
// threads that need no collection, or the exit.
// On JDK 21, `java` itself hangs here.
// @jdks ..21
// @modes interpreted threshold1 default cached optimised
// @exits 7
public class CriticalRegions {
    static native void increment(int[] data);
    static native void holdForever(int[] data);
    static native boolean isHeld();

    static volatile Object sink;
    static volatile boolean collect;

    static void startDaemon(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("critical");
        Thread allocator = new Thread(() -> {
            for (int i = 0; i < 50_000; i++) sink = new byte[1000];
        });
        allocator.start();
        boolean intact = true;
        while (allocator.isAlive()) {
            int[] data = new int[1000];
            increment(data);
            intact &= data[0] == 1 && data[999] == 1;
        }
        System.out.println(intact);

        startDaemon(() -> {
            while (!collect) Thread.yield();
            System.gc();
        });
        Runtime runtime = Runtime.getRuntime();
        System.gc();
        startDaemon(() -> holdForever(new int[10]));
        while (!isHeld()) Thread.sleep(1);
        System.out.println(Thread.getAllStackTraces().containsKey(Thread.currentThread()));
        collect = true;
        Thread.sleep(100);
        runtime.exit(7);
    }
}
