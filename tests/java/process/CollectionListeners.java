// Listeners hear of each collection, in order, with figures that agree with the beans.
// @options -XX:+UseSerialGC -Xmx64m
// @modes interpreted threshold1 default cached
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class CollectionListeners {
    static Object sink;

    static long used(Map<String, MemoryUsage> pools) {
        return pools.get("Eden Space").getUsed() + pools.get("Survivor Space").getUsed() + pools.get("Tenured Gen").getUsed();
    }

    static void check(GarbageCollectorMXBean bean, Runnable cause) throws Exception {
        var heard = new LinkedBlockingQueue<Notification>();
        var threads = new ConcurrentSkipListSet<String>();
        NotificationListener listener = (notification, handback) -> {
            threads.add(Thread.currentThread().getName() + " " + Thread.currentThread().isDaemon() + " " + handback);
            heard.add(notification);
        };
        System.gc();
        ((NotificationEmitter) bean).addNotificationListener(listener, null, "handback");
        long first = bean.getCollectionCount() + 1;
        while (bean.getCollectionCount() < first + 2) cause.run();
        for (long id = first; id < first + 3; id++) {
            Notification notification = heard.take();
            var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
            GcInfo gc = info.getGcInfo();
            System.out.println(notification.getType() + ", " + info.getGcAction() + ", " + info.getGcCause());
            System.out.println(List.of(info.getGcName().equals(bean.getName()), gc.getId() == id,
                notification.getSource().equals(bean.getObjectName()),
                Math.abs(System.currentTimeMillis() - notification.getTimeStamp()) < 100_000,
                gc.getStartTime() <= gc.getEndTime(), gc.getEndTime() <= ManagementFactory.getRuntimeMXBean().getUptime(),
                used(gc.getMemoryUsageAfterGc()) < used(gc.getMemoryUsageBeforeGc())));
        }
        ((NotificationEmitter) bean).removeNotificationListener(listener);
        System.out.println(threads);
    }

    public static void main(String[] args) throws Exception {
        // The young collector has fewer pools.
        var beans = new ArrayList<>(ManagementFactory.getGarbageCollectorMXBeans());
        beans.sort(Comparator.comparing(bean -> bean.getMemoryPoolNames().length));
        check(beans.get(0), () -> sink = new byte[1000]);
        check(beans.get(1), () -> {
            for (int i = 0; i < 500; i++) sink = new byte[1000];
            System.gc();
        });
    }
}
