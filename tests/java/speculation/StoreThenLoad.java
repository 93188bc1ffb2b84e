// A volatile load may not pass an earlier volatile store.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised \] optimised StoreThenLoad\.storeThenLoad\(
import java.util.concurrent.atomic.AtomicInteger;

public class StoreThenLoad {
    static final class Flags { volatile int left, right; }

    /** Each thread writes its flag and reads the other's, so at least one of them must see a write. */
    static void storeThenLoad() throws InterruptedException {
        Flags[] pairs = new Flags[2000];
        int[] leftSaw = new int[pairs.length], rightSaw = new int[pairs.length];
        int bothMissed = 0;
        for (int round = 0; round < 60; round++) {
            for (int i = 0; i < pairs.length; i++) pairs[i] = new Flags();
            AtomicInteger ready = new AtomicInteger();
            Thread other = Hot.start(() -> {
                meet(ready);
                for (int i = 0; i < pairs.length; i++) {
                    pairs[i].left = 1;
                    leftSaw[i] = pairs[i].right;
                }
            });
            meet(ready);
            for (int i = 0; i < pairs.length; i++) {
                pairs[i].right = 1;
                rightSaw[i] = pairs[i].left;
            }
            other.join();
            for (int i = 0; i < pairs.length; i++) {
                if (leftSaw[i] + rightSaw[i] == 0) bothMissed++;
            }
        }
        Hot.show("store then load", bothMissed);
    }

    static void meet(AtomicInteger ready) {
        ready.incrementAndGet();
        while (ready.get() < 2) Thread.yield();
    }

    public static void main(String[] args) throws InterruptedException {
        storeThenLoad();
    }
}
