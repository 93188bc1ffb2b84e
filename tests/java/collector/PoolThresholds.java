import java.lang.management.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

// The old space's usage and collection thresholds are crossed, notified and cleared.
// @options -Xmx128m -XX:+UseSerialGC
// @modes default stressed
// @jdks 17..
public class PoolThresholds {
    static final BlockingQueue<Notification> NOTIFICATIONS = new LinkedBlockingQueue<>();
    static byte[] ballast;

    static void await(String type, long threshold) throws InterruptedException {
        Notification notification;
        do notification = NOTIFICATIONS.take(); while (!notification.getType().equals(type));
        MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) notification.getUserData());
        System.out.println(type + " " + info.getPoolName() + " " + info.getCount() + " " + (info.getUsage().getUsed() >= threshold));
    }

    public static void main(String[] args) throws Exception {
        MemoryPoolMXBean old = null, metaspace = null;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Tenured Gen")) old = pool;
            if (pool.getName().equals("Metaspace")) metaspace = pool;
            if (pool.getType() == MemoryType.HEAP || pool == metaspace) {
                System.err.println(pool.getName());
                boolean isYoung = pool != old && pool != metaspace;
                if (pool.isUsageThresholdSupported() == isYoung) throw new AssertionError(pool.getName());
                if (pool.isCollectionUsageThresholdSupported() == (pool == metaspace)) throw new AssertionError(pool.getName());
            }
        }
        NotificationEmitter emitter = (NotificationEmitter) ManagementFactory.getMemoryMXBean();
        emitter.addNotificationListener((notification, handback) -> NOTIFICATIONS.add(notification), null, null);

        long threshold = 30 << 20;
        old.setUsageThreshold(threshold);
        for (int round = 0; round < 2; round++) {
            ballast = new byte[40 << 20];
            System.gc();
            await(MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED, threshold);
            System.out.println(old.isUsageThresholdExceeded());
            ballast = null;
            System.gc();
            while (old.isUsageThresholdExceeded()) Thread.sleep(10);
        }
        old.setUsageThreshold(0);

        ballast = new byte[40 << 20];
        System.gc();
        old.setCollectionUsageThreshold(threshold);
        System.gc();
        await(MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED, threshold);
        ballast = null;
        System.gc();
        while (old.isCollectionUsageThresholdExceeded()) Thread.sleep(10);

        metaspace.setUsageThreshold(1);
        await(MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED, 1);
    }
}
