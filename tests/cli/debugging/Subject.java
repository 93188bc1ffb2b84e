import java.util.concurrent.CountDownLatch;

/** The program that Session debugs. Each scene calls `here` where the debugger is to act. */
public class Subject {
    /** Enough for any method to be compiled. */
    static final int HOT = 30_000;
    static volatile boolean done;
    static volatile long spins;
    static int total;

    static void here() {}

    static class Point {
        int x;
        long y;

        Point(int x, long y) { this.x = x; this.y = y; }

        int twice() { return 2 * x; }
    }

    static int small(int n) {
        int square = n * n;
        return square % 7;
    }

    static void breakpoints() {
        int sum = 0;
        for (int i = 0; i < 2 * HOT; i++) {
            if (i == HOT || i == HOT + 3) here();
            sum += small(i);
        }
        System.out.println(sum);
    }

    static void rarely(boolean now) {
        if (now) here();
    }

    static String measure(int n, String label, boolean stops) {
        double unused = n / 2.0;
        Point point = new Point(n, 7);
        long wide = n + 1L;
        float half = 0.5f;
        rarely(stops);
        return stops ? label + point.x + " " + wide + " " + half : null;
    }

    static void locals() {
        for (int i = 0; i <= HOT; i++) {
            String text = measure(i, "x=", i == HOT);
            if (text != null) System.out.println(text);
        }
    }

    static class Late {
        static int value = small(5);

        static int get() { return value; }
    }

    static int guarded(int n) {
        try {
            return 10 / n;
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    static int walk(int n, boolean stops) {
        rarely(stops);
        int a = small(n);
        int b = guarded(stops ? 0 : 1);
        if (stops) b += Late.get();
        return a + b;
    }

    static void steps() {
        int sum = 0;
        for (int i = 0; i <= HOT; i++) sum += walk(i, i == HOT);
        System.out.println(sum);
    }

    static void bump(Point point) {
        point.y += point.x;
        total++;
    }

    static void watches() {
        Point point = new Point(3, 0);
        for (int i = 0; i < 2 * HOT; i++) {
            rarely(i == HOT || i == HOT + 2);
            bump(point);
        }
        System.out.println(point.y + " " + total);
    }

    static int fail(int[] array, int n) {
        Point self = new Point(n, 0);
        if (n % 3 == 0) throw new IllegalStateException("thrown");
        return n % 3 == 1 ? array[self.x] : array.length;
    }

    static int attempt(int[] array, int n) {
        try {
            return fail(array, n);
        } catch (IllegalStateException | IndexOutOfBoundsException e) {
            return 1;
        }
    }

    static void exceptions() throws Exception {
        int sum = 0;
        for (int i = 0; i < HOT; i++) {
            rarely(i == HOT / 3 || i == HOT - 6 || i == HOT - 3);
            sum += attempt(new int[0], i);
        }
        here();
        Thread doomed = new Thread(() -> fail(null, 1), "doomed");
        doomed.setUncaughtExceptionHandler((thread, e) -> System.out.println(e.getClass()));
        doomed.start();
        doomed.join();
        System.out.println(sum);
    }

    static void calls() {
        for (int i = 0; i < HOT; i++) {
            rarely(i == HOT - 2 || i == HOT - 1);
            walk(i, false);
            new Point(i, 0).twice();
        }
    }

    static synchronized int locked(int n, Object lock, boolean stops) {
        synchronized (lock) {
            total += n;
            rarely(stops);
            return n + 1;
        }
    }

    static void frames() {
        Object lock = new Object();
        long sum = total = 0;
        for (int i = 0; i <= HOT; i++) sum += 100 + locked(i, lock, i >= HOT - 1);
        System.out.println(sum + " " + total + " " + Thread.holdsLock(lock) + " " + Thread.holdsLock(Subject.class));
    }

    static void spin() {
        int limit = -1;
        for (long i = 0; limit < 0; i++) spins = i;
        System.out.println("limit " + limit);
    }

    static Thread start(String name, Thread.State state, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.start();
        while (thread.getState() != state) Thread.yield();
        return thread;
    }

    static void threads() throws Exception {
        Object lock = new Point(0, 0), signal = new int[0];
        Thread spinner = start("spinner", Thread.State.RUNNABLE, Subject::spin), blocked;
        Thread waiter = start("waiter", Thread.State.WAITING, () -> {
            synchronized (signal) {
                try { signal.wait(); } catch (InterruptedException e) { System.out.println("interrupted"); }
            }
        });
        while (spins < 20 * HOT) Thread.yield();
        synchronized (lock) {
            blocked = start("blocked", Thread.State.BLOCKED, () -> { synchronized (lock) { total++; } });
            here();
            spinner.join();
        }
        blocked.join();
        here();
        waiter.join();
    }

    static void monitors() throws Exception {
        Point lock = new Point(0, 0);
        CountDownLatch held = new CountDownLatch(1);
        Thread holder = new Thread(() -> {
            synchronized (lock) {
                held.countDown();
                while (!done) Thread.yield();
            }
        });
        holder.start();
        held.await();
        here();
        synchronized (lock) { lock.wait(5); }
        here();
    }

    record Kept(int n) {}

    static Object[] kept;

    static void heap() {
        kept = new Object[] {new Kept(1), new Kept(2)};
        Kept local = new Kept(3);
        here();
    }

    static void replacement() {
        int sum = 0;
        for (int i = 0; i < 2 * HOT; i++) sum += Patched.answer(i == HOT);
        System.out.println(sum);
    }

    static void virtual() throws Exception {
        Runnable body = () -> { int inside = 4; here(); System.out.println(inside); };
        if (Runtime.version().feature() < 21) body.run();
        else ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body)).join();
    }

    public static void main(String[] scenes) throws Exception {
        for (String scene : scenes) Subject.class.getDeclaredMethod(scene).invoke(null);
    }
}

class Patched {
    static int answer(boolean stops) {
        Subject.rarely(stops);
        return 41;
    }
}
