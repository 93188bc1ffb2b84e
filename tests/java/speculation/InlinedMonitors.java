// A thread dump shows the monitors of inlined frames, at their depths, while the thread waits below them.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised-stressed deoptimised InlinedMonitors\.enter\(.* at InlinedMonitors\.withLocalLock\(
import java.lang.management.*;
import java.util.concurrent.Semaphore;

public class InlinedMonitors {
    static final class Outer {
        synchronized int run(Inner inner, Runnable action) { return inner.run(action) + 1; }
    }

    static final class Inner {
        int run(Runnable action) {
            synchronized (this) {
                return withLocalLock(action) + 1;
            }
        }
    }

    /** Its instances never escape, so a compiler may neither allocate nor lock them. */
    static final class Local { int count; }

    static int withLocalLock(Runnable action) {
        Local local = new Local();
        synchronized (local) {
            local.count++;
            action.run();
            return local.count;
        }
    }

    static final Outer OUTER = new Outer();
    static final Inner INNER = new Inner();
    static final Runnable[] IDLE = {() -> {}, () -> {}, () -> {}};
    static final Semaphore arrived = new Semaphore(0), dumped = new Semaphore(0);

    static int enter(Runnable action) { return OUTER.run(INNER, action); }

    static void dump(Thread thread) {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {thread.getId()}, true, false)[0];
        for (StackTraceElement frame : info.getStackTrace()) {
            if (frame.getModuleName() == null) Hot.show("frame", frame.getMethodName() + ":" + frame.getLineNumber());
        }
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            // HotSpot leaves out a lock that it elided.
            if (monitor.getClassName().endsWith("Local")) continue;
            Object expected = monitor.getClassName().endsWith("Outer") ? OUTER : INNER;
            boolean isSame = monitor.getIdentityHashCode() == System.identityHashCode(expected);
            Hot.show("locked", monitor.getClassName() + " " + isSame + " in " + monitor.getLockedStackFrame().getLineNumber());
        }
    }

    public static void main(String[] args) throws Exception {
        Hot.warm(i -> enter(IDLE[i % 3]));
        Thread holder = Hot.start(() -> Hot.show("result", enter(() -> {
            arrived.release();
            dumped.acquireUninterruptibly();
        })));
        arrived.acquire();
        while (holder.getState() != Thread.State.WAITING) Hot.pause();
        dump(holder);

        Thread contender = Hot.start(() -> enter(IDLE[0]));
        ThreadInfo blocked;
        do {
            Hot.pause();
            blocked = ManagementFactory.getThreadMXBean().getThreadInfo(contender.getId());
        } while (blocked.getThreadState() != Thread.State.BLOCKED || blocked.getLockOwnerId() != holder.getId());
        Hot.show("contender waits for", blocked.getLockInfo().getClassName());
        dumped.release();
        holder.join();
        contender.join();

        // Waiting gives up a lock that an inlined frame took, and takes it back.
        Hot.show("after waiting", enter(() -> {
            try {
                INNER.wait(1);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            Hot.show("held", Thread.holdsLock(OUTER) && Thread.holdsLock(INNER));
        }));
        Hot.show("still held", Thread.holdsLock(OUTER) || Thread.holdsLock(INNER));
    }
}
