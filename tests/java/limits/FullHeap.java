// A heap filled with small objects, large ones, or from several threads throws an error that the program survives.
// @options -Xmx32m
// @modes interpreted threshold1 default optimised
import java.lang.ref.SoftReference;

public class FullHeap {
    record Link(Link next, byte[] payload) {}

    /** Returns the bytes of payload held when the heap ran out. */
    static long fill(int payload) {
        Link head = null;
        long held = 0;
        try {
            for (;; held += payload) head = new Link(head, new byte[payload]);
        } catch (OutOfMemoryError e) {
            return held;
        }
    }

    public static void main(String[] args) throws Exception {
        SoftReference<byte[]> cache = new SoftReference<>(new byte[4 << 20]);
        for (int payload : new int[] {200, 20_000, 900_000, 200}) {
            long held = fill(payload);
            System.out.println("held over half the heap, and no more than all: " + (held > 16 << 20 && held <= 32 << 20));
        }
        System.out.println("soft reference cleared first: " + (cache.get() == null));

        Thread[] threads = new Thread[4];
        long[] held = {-1, -1, -1, -1};
        java.util.concurrent.CountDownLatch start = new java.util.concurrent.CountDownLatch(threads.length + 1);
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            threads[i] = new Thread(() -> {
                start.countDown();
                while (start.getCount() > 0) Thread.yield();
                held[index] = fill(1000);
            });
            threads[i].start();
        }
        start.countDown();
        for (Thread thread : threads) thread.join();
        for (long bytes : held) System.out.println("thread survived: " + (bytes >= 0));
        System.out.println("room again: " + new byte[16 << 20].length);
    }
}
