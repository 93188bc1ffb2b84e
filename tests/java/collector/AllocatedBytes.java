import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Phaser;

// A thread's allocated bytes count its own objects, small and large, across collections.
// @options -Xmx128m
// @modes default stressed
// @jdks 17..
public class AllocatedBytes {
    static volatile Object sink;

    static void allocate(int count, int size) {
        for (int i = 0; i < count; i++) sink = new byte[size - 16];
    }

    static long inMegabytes(long bytes) {
        return Math.round(bytes / 1e6);
    }

    public static void main(String[] args) throws Exception {
        ThreadMXBean bean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        System.out.println(bean.isThreadAllocatedMemorySupported() + " " + bean.isThreadAllocatedMemoryEnabled());
        for (int size : new int[] {400, 100_000, 20_000_000}) {
            long before = bean.getCurrentThreadAllocatedBytes();
            allocate(20_000_000 / size, size);
            System.out.println(inMegabytes(bean.getCurrentThreadAllocatedBytes() - before));
        }
        long before = bean.getCurrentThreadAllocatedBytes();
        allocate(1, 104);
        System.out.println(bean.getCurrentThreadAllocatedBytes() - before);

        Phaser steps = new Phaser(2);
        Thread other = new Thread(() -> {
            allocate(5000, 1000);
            steps.arriveAndAwaitAdvance();
            steps.arriveAndAwaitAdvance();
        });
        other.start();
        steps.arriveAndAwaitAdvance();
        long[] found = bean.getThreadAllocatedBytes(new long[] {other.getId(), Long.MAX_VALUE});
        System.out.println(inMegabytes(bean.getThreadAllocatedBytes(other.getId())) + " " + inMegabytes(found[0]) + " " + found[1]);
        steps.arrive();
        other.join();
        bean.setThreadAllocatedMemoryEnabled(false);
        System.out.println(bean.isThreadAllocatedMemoryEnabled() + " " + bean.getCurrentThreadAllocatedBytes());
    }
}
