// Another thread loads the first override of a method while this one runs, sleeps or is blocked in code that inlined it.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised retired optimised code of SubclassFromAnotherThread\.spin\(.* for a new subclass
// @expect optimised-stressed (deoptimised|retired optimised code of) SubclassFromAnotherThread\.throughGate\(
import java.util.concurrent.Semaphore;

public class SubclassFromAnotherThread {
    static class Spun { int value() { return 1; } }
    static class LateSpun extends Spun { int value() { return 2; } static Spun make() { return new LateSpun(); } }
    interface Step { int size(); }
    static class OnlyStep implements Step { public int size() { return 1; } }
    static class LateStep implements Step { public int size() { return 1000; } static Step make() { return new LateStep(); } }
    interface Priced { default int price() { return 3; } }
    static class Plain implements Priced {}
    static class LatePriced extends Plain { public int price() { return 500; } static Plain make() { return new LatePriced(); } }

    static volatile Spun spun = new Spun();
    static volatile int progress;
    static Step step = new OnlyStep();
    static Plain priced = new Plain();
    static final Semaphore arrived = new Semaphore(0), loaded = new Semaphore(0);
    static final Object GATE = new Object();

    /** The loop has no call left once `value` is inlined, so only a poll can take it out of the old code. */
    static String spin() {
        int[] trips = {0};
        long twice = 0;
        while (true) {
            Spun seen = spun;
            int value = seen.value();
            if (value != (seen.getClass() == Spun.class ? 1 : 2)) return "ran the wrong method";
            if (value == 2) return "saw the override, state intact " + ((int) twice == 2 * trips[0]);
            progress = ++trips[0];
            twice += 2;
        }
    }

    static long descend(int depth, Runnable atBottom) {
        if (depth == 0) {
            atBottom.run();
            return 0;
        }
        long[] before = {step.size() + depth};
        return descend(depth - 1, atBottom) + before[0] + step.size();
    }

    static int throughGate() {
        int before = priced.price();
        synchronized (GATE) {
            return before + priced.price();
        }
    }

    public static void main(String[] args) throws Exception {
        Hot.start(() -> {
            while (progress < 300_000) Hot.pause();
            Hot.pause();
            spun = LateSpun.make();
        });
        Hot.show("spinning", spin());

        Runnable handOver = () -> {
            arrived.release();
            loaded.acquireUninterruptibly();
        };
        Hot.warm(i -> descend(4, (i & 1) == 0 ? () -> {} : (i & 2) == 0 ? Thread::onSpinWait : Thread::interrupted));
        Hot.start(() -> {
            arrived.acquireUninterruptibly();
            step = LateStep.make();
            System.gc();
            loaded.release();
        });
        Hot.show("parked under 1,000 frames", descend(1000, handOver));

        Hot.warm(i -> throughGate());
        Thread main = Thread.currentThread();
        Hot.start(() -> {
            synchronized (GATE) {
                arrived.release();
                while (main.getState() != Thread.State.BLOCKED) Hot.pause();
                // Main may have been blocked on something else, before its first call of `price`.
                while (!main.getStackTrace()[0].getMethodName().equals("throughGate")) Hot.pause();
                priced = LatePriced.make();
            }
        });
        arrived.acquire();
        Hot.show("blocked on a monitor", throughGate());
    }
}
