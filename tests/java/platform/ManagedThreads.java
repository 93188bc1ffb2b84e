// What the management beans say of locks, deadlocks, collections and the platform server.
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.locks.*;
import javax.management.*;

public class ManagedThreads {
    static class Left {}
    static class Right {}
    static class Bell {}

    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    static void show(String label, Object value) { System.out.println(label + ": " + value); }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static volatile int arrived;

    static synchronized void arrive() { arrived++; }

    static void meet(int count) {
        arrive();
        while (arrived < count) Thread.yield();
    }

    static void lockBoth(Object first, Object second) {
        synchronized (first) {
            meet(2);
            lockOther(first, second);
        }
    }

    static void lockOther(Object held, Object wanted) {
        synchronized (wanted) {
            show("unreachable", held);
        }
    }

    synchronized void listen(Bell bell) {
        synchronized (bell) {
            try {
                while (true) bell.wait();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static List<String> names(long[] ids) {
        return ids == null ? null : Arrays.stream(THREADS.getThreadInfo(ids)).map(ThreadInfo::getThreadName).sorted().toList();
    }

    static void describe(Thread thread) {
        ThreadInfo info = THREADS.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
        show(info.getThreadName(), info.getThreadState() + " on " + info.getLockInfo().getClassName() + " of " + info.getLockOwnerName());
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            show("  monitor", monitor.getClassName() + " in " + monitor.getLockedStackFrame().getMethodName());
        }
        for (LockInfo lock : info.getLockedSynchronizers()) show("  synchronizer", lock.getClassName());
    }

    public static void main(String[] args) throws Exception {
        Object left = new Left(), right = new Right();
        Thread a = start("a", () -> lockBoth(left, right)), b = start("b", () -> lockBoth(right, left));
        while (THREADS.findMonitorDeadlockedThreads() == null) Thread.yield();
        ReentrantLock fair = new ReentrantLock(true), unfair = new ReentrantLock();
        Thread c = start("c", () -> { fair.lock(); meet(4); unfair.lock(); });
        Thread d = start("d", () -> { unfair.lock(); meet(4); fair.lock(); });
        Thread listener = start("listener", () -> new ManagedThreads().listen(new Bell()));
        for (Thread thread : List.of(c, d, listener)) await(thread, Thread.State.WAITING);
        while (THREADS.findDeadlockedThreads().length < 4) Thread.yield();
        List.of(a, b, c, d, listener).forEach(ManagedThreads::describe);
        show("on monitors", names(THREADS.findMonitorDeadlockedThreads()));
        show("on any lock", names(THREADS.findDeadlockedThreads()));
        show("depth", THREADS.getThreadInfo(a.getId(), 1).getStackTrace().length);
        show("unknown", THREADS.getThreadInfo(1L << 40) + " " + THREADS.getThreadCpuTime(1L << 40));
        show("time", THREADS.getThreadCpuTime(a.getId()) > 0 && THREADS.getCurrentThreadUserTime() > 0);
        show("counts", THREADS.getDaemonThreadCount() >= 5 && THREADS.getPeakThreadCount() > THREADS.getDaemonThreadCount());

        System.gc();
        boolean described = false;
        for (var collector : ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class)) {
            GcInfo last = collector.getLastGcInfo();
            described |= last != null && last.getId() > 0 && last.getDuration() >= 0
                && last.getMemoryUsageAfterGc().keySet().containsAll(List.of(collector.getMemoryPoolNames()));
        }
        show("last collection", described);

        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    boolean optional = attribute.getName().matches(".*(Threshold|Contention|Allocated|BootClassPath).*");
                    if (!optional) show("unreadable", name + " " + attribute.getName() + " " + e.getCause());
                }
            }
        }
    }
}
