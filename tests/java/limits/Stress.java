// `Stress THREADS SECONDS`: threads allocate, lock, load classes and change shared inline caches, while methods compile and
// collections run. Each checks its own results, so the output is the same whatever the schedule.
// @options -Xmx256m
// @arguments 200 2
// @long-arguments 200 600
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.IntSupplier;

public class Stress {
    /** Defined afresh by each loader, so that every definition is a new receiver class with its own answer. */
    public static class Guest implements IntSupplier {
        static int answer;
        public Guest(int value) { answer = value; }
        public int getAsInt() { return answer; }
    }

    /** Also redefined, which gives the threads an empty inline cache to race for. */
    public static class Site implements java.util.function.ToIntFunction<IntSupplier> {
        public int applyAsInt(IntSupplier guest) { return guest.getAsInt(); }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    record Expectation(IntSupplier guest, int answer) {}

    record Tree(Tree left, Tree right, int[] values) {
        static Tree of(int depth, int value) {
            return depth == 0 ? null : new Tree(of(depth - 1, value), of(depth - 1, value), new int[] {value, depth});
        }

        int count(int value) {
            check(values[0] == value, "a tree changed");
            return left == null ? 1 : 1 + left.count(value) + right.count(value);
        }
    }

    static class Account { long balance; }

    static final Account[] ACCOUNTS = new Account[8];
    static final AtomicReferenceArray<Tree> TREES = new AtomicReferenceArray<>(256);
    static final AtomicReferenceArray<Expectation> GUESTS = new AtomicReferenceArray<>(6);
    static final ConcurrentHashMap<Integer, Integer> COUNTS = new ConcurrentHashMap<>();
    static final AtomicLong counted = new AtomicLong();
    static final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    static volatile java.util.function.ToIntFunction<IntSupplier> site = new Site();
    static volatile boolean stop;
    static byte[] guestBytes, siteBytes;

    static void check(boolean condition, String fault) { if (!condition) throw new AssertionError(fault); }

    static void allocate(Random random) {
        Tree old = TREES.getAndSet(random.nextInt(TREES.length()), Tree.of(6, random.nextInt()));
        check(old == null || old.count(old.values[0]) == 63, "a tree lost nodes");
        if (random.nextInt(100) == 0) check((new long[40_000])[random.nextInt(40_000)] == 0, "a new array was not zeroed");
    }

    static void transfer(Random random) throws InterruptedException {
        int low = random.nextInt(ACCOUNTS.length - 1);
        Account from = ACCOUNTS[low], to = ACCOUNTS[low + 1 + random.nextInt(ACCOUNTS.length - 1 - low)];
        synchronized (from) {
            synchronized (to) {
                from.balance -= low;
                to.balance += low;
                to.notifyAll();
            }
            if (random.nextInt(50) == 0) from.wait(1);
        }
    }

    @SuppressWarnings("unchecked")
    static void load(Random random) throws Exception {
        int answer = random.nextInt();
        var guest = (IntSupplier) new Loader().define(guestBytes).getConstructor(int.class).newInstance(answer);
        GUESTS.set(random.nextInt(GUESTS.length()), new Expectation(guest, answer));
        site = (java.util.function.ToIntFunction<IntSupplier>) new Loader().define(siteBytes).getConstructor().newInstance();
    }

    static void dispatch(Random random) {
        int kinds = 1 + random.nextInt(GUESTS.length());
        for (int i = 0; i < 300; i++) {
            Expectation expected = GUESTS.get(i % kinds);
            check(expected == null || site.applyAsInt(expected.guest) == expected.answer, "a call reached another class's method");
        }
    }

    static void identify(Random random) {
        Object object = new Object();
        int hash = object.hashCode();
        WeakReference<Object> weak = new WeakReference<>(object);
        try {
            synchronized (object) {
                allocate(random);
                throw new IllegalStateException();
            }
        } catch (IllegalStateException e) {
            check(!Thread.holdsLock(object) && weak.get() == object && object.hashCode() == hash, "an object lost its identity");
        }
    }

    static void work(Random random) throws Exception {
        while (!stop) {
            switch (random.nextInt(10)) {
                case 0, 1, 2 -> allocate(random);
                case 3, 4 -> transfer(random);
                case 5, 6 -> dispatch(random);
                case 7 -> identify(random);
                case 8 -> { COUNTS.merge(random.nextInt(1000), 1, Integer::sum); counted.incrementAndGet(); }
                default -> { if (random.nextInt(20) == 0) load(random); }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        guestBytes = Stress.class.getResourceAsStream("Stress$Guest.class").readAllBytes();
        siteBytes = Stress.class.getResourceAsStream("Stress$Site.class").readAllBytes();
        Arrays.setAll(ACCOUNTS, i -> new Account());
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        CountDownLatch start = new CountDownLatch(1);
        for (int i = 0; i < threads.length; i++) {
            Random random = new Random(i);
            threads[i] = new Thread(() -> {
                try {
                    start.await();
                    work(random);
                } catch (Throwable failure) {
                    failures.add(failure);
                }
            });
            threads[i].start();
        }
        start.countDown();
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Integer.parseInt(args[1]));
        for (int tick = 0; System.nanoTime() < end; tick++) {
            Thread.sleep(100);
            threads[tick % threads.length].getStackTrace();
            if (tick % 5 == 0) System.gc();
        }
        stop = true;
        for (Thread thread : threads) thread.join();

        for (Throwable failure : failures) failure.printStackTrace(System.out);
        System.out.println("money created: " + Arrays.stream(ACCOUNTS).mapToLong(account -> account.balance).sum());
        System.out.println("counts lost: " + (counted.get() - COUNTS.values().stream().mapToLong(count -> count).sum()));
        System.out.println("work was done: " + (counted.get() > 0));
    }
}
