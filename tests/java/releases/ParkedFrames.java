// @jdks 21..
// @options -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2 -Djdk.trackAllThreads=false
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.*;

/** A virtual thread's frames survive parking in every tier. With two carriers, any needless pinning would hang this. */
public class ParkedFrames {
    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static int fence(int value) {
        if (value % 7 == 0) Thread.yield();
        return value + 1;
    }

    /** Small enough for both compilers to inline, with values waiting on the operand stack. */
    static long mix(long wide, double real, int value) {
        return wide * 3 + fence(value) + (long) real;
    }

    static long descend(int depth, long wide, float real, CountDownLatch gate) throws InterruptedException {
        int[] removable = {depth, 2 * depth};
        String text = "at " + depth;
        if (depth == 0) {
            gate.countDown();
            gate.await();
        }
        long below = depth == 0 ? 0 : descend(depth - 1, wide + 1, real / 2, gate);
        return below + removable[1] + mix(wide, real, depth) + text.length();
    }

    static void acrossCollections() throws Exception {
        int threads = 400;
        var gate = new CountDownLatch(threads + 1);
        var sum = new LongAdder();
        try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < threads; i++) {
                int id = i;
                pool.submit(() -> {
                    Thread self = Thread.currentThread();
                    long result = descend(id % 23, (long) id << 33, 1e6f, gate);
                    if (self == Thread.currentThread()) sum.add(result);
                    return null;
                });
            }
            while (gate.getCount() > 1) Thread.yield();
            System.gc();
            gate.countDown();
        }
        System.out.println("sum " + sum);
    }

    static int thrower(int depth, StringBuilder log) {
        try {
            if (depth > 0) return thrower(depth - 1, log);
            Thread.yield();
            throw new IllegalStateException("from the top");
        } finally {
            if (depth % 2 == 0) Thread.yield();
            log.append(depth);
        }
    }

    static List<String> names(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName).filter(name -> !name.startsWith("lambda")).toList();
    }

    static void exceptionsAndWalks() throws Exception {
        Thread.ofVirtual().start(() -> {
            var log = new StringBuilder();
            for (int round = 0; round < 150; round++) {
                log.setLength(0);
                try {
                    thrower(5, log);
                } catch (IllegalStateException e) {
                    if (round % 149 == 0) System.out.println(log + " " + names(e.getStackTrace()));
                }
            }
            System.out.println(walkFrom(40));
        }).join();
    }

    static List<Integer> walkFrom(int depth) {
        if (depth > 0) return walkFrom(depth - 1);
        Thread.yield();
        return StackWalker.getInstance().walk(frames -> frames.peek(frame -> {
            if (frame.getMethodName().equals("walkFrom") && ++walked == 3) System.gc();
        }).map(frame -> frame.getMethodName().length()).toList());
    }

    static int walked;
    static volatile boolean isSpinning, mayStop;

    static void parkHere() { LockSupport.park(); }

    static void spinHere() {
        Thread.yield();
        isSpinning = true;
        while (!mayStop) {}
    }

    static void seenByOthers() throws Exception {
        Thread parked = Thread.ofVirtual().start(ParkedFrames::parkHere);
        awaitState(parked, Thread.State.WAITING);
        System.out.println(names(parked.getStackTrace()));
        LockSupport.unpark(parked);
        parked.join();

        Thread mounted = Thread.ofVirtual().start(ParkedFrames::spinHere);
        while (!isSpinning) Thread.yield();
        System.out.println(names(mounted.getStackTrace()) + " " + mounted.toString().contains("@ForkJoinPool"));
        var onCarriers = Thread.getAllStackTraces().values().stream().flatMap(trace -> names(trace).stream()).toList();
        System.out.println(onCarriers.contains("runContinuation") + " " + onCarriers.contains("spinHere"));
        mayStop = true;
        mounted.join();
    }

    static class Shape { int sides() { return 3; } }

    static class Square extends Shape { @Override int sides() { return 4; } }

    static volatile Shape shape = new Shape();

    static int sidesAfter(Runnable pause) {
        pause.run();
        return shape.sides();
    }

    /** The optimiser takes `sides` for final, until a subclass is loaded while the frames are parked. */
    static void invalidatedWhileParked() throws Exception {
        var sum = new AtomicInteger();
        var parks = new AtomicBoolean();
        Runnable pause = () -> { if (parks.get()) LockSupport.park(); else Thread.yield(); };
        Thread thread = Thread.ofVirtual().start(() -> {
            for (int i = 0; i <= 400; i++) {
                parks.set(i == 400 || i % 50 == 0);
                if (i % 50 == 0 && i < 400) LockSupport.unpark(Thread.currentThread());
                sum.addAndGet(sidesAfter(pause));
            }
        });
        awaitState(thread, Thread.State.WAITING);
        shape = (Shape) Class.forName("ParkedFrames$Square").getDeclaredConstructor().newInstance();
        System.gc();
        System.gc();
        LockSupport.unpark(thread);
        thread.join();
        System.out.println("sides " + sum);
    }

    /** Loaded a second time by a loader of its own. Only its frame refers to that. */
    public static class Guest {
        public static void stay(int[] result) {
            for (int i = 0; i < 300; i++) result[0] += visit(i == 299);
        }

        static int visit(boolean parks) {
            if (parks) LockSupport.park(); else Thread.yield();
            return 2;
        }
    }

    static WeakReference<ClassLoader> guestLoader;

    static Thread startGuest(int[] result) throws Exception {
        byte[] bytes = ParkedFrames.class.getResourceAsStream("ParkedFrames$Guest.class").readAllBytes();
        var loader = new ClassLoader(null) {
            Class<?> guest = defineClass(null, bytes, 0, bytes.length);
        };
        guestLoader = new WeakReference<>(loader);
        var method = new AtomicReference<>(loader.guest.getMethod("stay", int[].class));
        Thread thread = Thread.ofVirtual().start(() -> {
            try {
                method.getAndSet(null).invoke(null, (Object) result);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        });
        awaitState(thread, Thread.State.WAITING);
        return thread;
    }

    static void awaitCollection(WeakReference<?> reference) throws InterruptedException {
        while (!reference.refersTo(null)) {
            System.gc();
            Thread.sleep(1);
        }
    }

    static void classesAndReachability() throws Exception {
        int[] result = new int[1];
        Thread thread = startGuest(result);
        System.gc();
        System.out.println("loader kept " + !guestLoader.refersTo(null));
        LockSupport.unpark(thread);
        thread.join();
        System.out.println(result[0]);
        awaitCollection(guestLoader);

        awaitCollection(new WeakReference<>(startGuest(result)));
        awaitCollection(guestLoader);
        System.out.println("a thread that nothing can wake is collected, with its classes");
    }

    static int deepen(int depth, int limit) {
        if (depth % 100 == 0) Thread.yield();
        return depth == limit ? 0 : deepen(depth + 1, limit) + 1;
    }

    static void depths() throws Exception {
        Thread.ofVirtual().start(() -> System.out.println(deepen(0, 3000) + deepen(0, 5))).join();
        Thread.ofVirtual().uncaughtExceptionHandler((thread, e) -> System.out.println(e.getClass())).start(() -> {
            Thread.yield();
            deepen(1, 50);
            overflow();
        }).join();
    }

    static int overflow() { return overflow() + 1; }

    static class Slow {
        static final boolean IS_VIRTUAL;

        static {
            LockSupport.parkNanos(1_000_000);
            IS_VIRTUAL = Thread.currentThread().isVirtual();
        }
    }

    public static void main(String[] arguments) throws Exception {
        acrossCollections();
        exceptionsAndWalks();
        seenByOthers();
        invalidatedWhileParked();
        classesAndReachability();
        depths();
        Thread.ofVirtual().start(() -> System.out.println("pinned by an initialiser " + Slow.IS_VIRTUAL)).join();
    }
}
