// @jdks 25..
// @options -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads leave their carriers in `synchronized` and `wait`. There are two carriers, so pinning would hang this. */
public class VirtualMonitors {
    static final ScopedValue<String> NAME = ScopedValue.newInstance();
    int count;

    synchronized long addSlowly(long wide) {
        int seen = count;
        if (seen % 3 == 0) Thread.yield();
        count = seen + 1;
        return wide + 1;
    }

    long addInBlock(double real, int[] kept) {
        synchronized (this) {
            synchronized (this) {
                addSlowly(0);
            }
            return Thread.holdsLock(this) ? (long) real + kept[0] : -1;
        }
    }

    static void contention() throws Exception {
        var shared = new VirtualMonitors();
        Callable<Long> work = () -> {
            long sum = 0;
            for (int i = 0; i < 40; i++) sum += shared.addSlowly((long) i << 35) + shared.addInBlock(i * 1.5, new int[] {i});
            return Thread.holdsLock(shared) ? -1 : sum;
        };
        var results = new HashSet<Long>();
        try (var virtual = Executors.newVirtualThreadPerTaskExecutor(); var platform = Executors.newFixedThreadPool(2)) {
            var futures = new ArrayList<Future<Long>>();
            for (int i = 0; i < 24; i++) futures.add((i % 12 == 0 ? platform : virtual).submit(work));
            for (var future : futures) results.add(future.get());
        }
        System.out.println(shared.count + " " + results);
    }

    static void barrier() throws Exception {
        int threads = 200;
        var everyone = new CountDownLatch(threads);
        Object room = new Object();
        int[] inside = new int[2];
        try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < threads; i++) {
                String name = "thread " + i;
                pool.submit(() -> ScopedValue.where(NAME, name).call(() -> {
                    Object own = new Object();
                    synchronized (own) {
                        everyone.countDown();
                        everyone.await();
                        synchronized (room) {
                            synchronized (room) {
                                if (++inside[0] == threads) {
                                    System.gc();
                                    room.notifyAll();
                                }
                                while (inside[0] < threads) room.wait();
                            }
                            if (Thread.holdsLock(room) && Thread.holdsLock(own) && NAME.get() == name) inside[1]++;
                        }
                    }
                    return null;
                }));
            }
        }
        System.out.println(Arrays.toString(inside));
    }

    static Thread start(String name, Thread.State state, Callable<?> body) {
        Thread thread = Thread.ofVirtual().name(name).start(() -> {
            try {
                System.out.println(name + " " + body.call());
            } catch (Exception e) {
                System.out.println(name + " " + e + " " + e.getStackTrace()[0].getMethodName() + " " + Thread.interrupted());
            }
        });
        while (state != null && thread.getState() != state) Thread.yield();
        return thread;
    }

    static boolean waitOn(Object lock, long millis) throws InterruptedException {
        synchronized (lock) {
            lock.wait(millis);
            return Thread.holdsLock(lock);
        }
    }

    static void endingsOfWait() throws Exception {
        Object lock = new Object();
        start("timed out", null, () -> waitOn(lock, 5)).join();
        start("not the owner", null, () -> { lock.wait(); return null; }).join();
        start("interrupted before", null, () -> { Thread.currentThread().interrupt(); return waitOn(lock, 0); }).join();

        Thread interrupted = start("interrupted", Thread.State.WAITING, () -> waitOn(lock, 0));
        System.out.println(Arrays.stream(interrupted.getStackTrace()).limit(3).map(StackTraceElement::getMethodName).toList());
        synchronized (lock) {
            interrupted.interrupt();
            while (interrupted.getState() != Thread.State.BLOCKED) Thread.yield();
        }
        interrupted.join();

        Thread notified = start("notified", Thread.State.TIMED_WAITING, () -> waitOn(lock, 1_000_000) + " " + Thread.interrupted());
        synchronized (lock) {
            lock.notify();
            System.out.println(notified.getState());
            notified.interrupt();
        }
        notified.join();
    }

    static void dump() throws Exception {
        var lock = new StringBuilder();
        Thread holder = start("holder", Thread.State.WAITING, () -> { synchronized (lock) { LockSupport.park(List.of()); } return 1; });
        Thread rival = start("rival", Thread.State.BLOCKED, () -> { synchronized (lock) { holder.join(); return 2; } });
        var signal = new ArrayList<String>();
        Thread waiter = start("waiter", Thread.State.WAITING, () -> { synchronized (signal) { while (signal.isEmpty()) signal.wait(); } return 3; });
        Path file = Files.createTempDirectory("dump").resolve("threads");
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        bean.dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        Arrays.stream(Files.readString(file).split("\n\n"))
            .filter(entry -> entry.contains("\"holder\"") || entry.contains("\"rival\"") || entry.contains("\"waiter\""))
            // `java` does not always say what a thread is waiting on.
            .map(entry -> entry.replaceAll(" +- waiting on .*\n", ""))
            .map(entry -> entry.replaceAll("#\\d+ |@\\p{XDigit}+| \\d{4}-.*", "")).sorted().forEach(System.out::println);
        Files.delete(file);
        Files.delete(file.getParent());
        LockSupport.unpark(holder);
        rival.join();
        synchronized (signal) {
            signal.add("go");
            signal.notify();
        }
        waiter.join();
    }

    public static void main(String[] arguments) throws Exception {
        contention();
        barrier();
        endingsOfWait();
        dump();
    }
}
