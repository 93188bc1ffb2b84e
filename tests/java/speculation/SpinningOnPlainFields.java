// @rvm-options --log=jit --opt-threshold=50
// @modes default
// @expect all \] optimised SpinningOnPlainFields\.spin
// @expect all \] optimised SpinningOnPlainFields\.fence
import java.lang.invoke.VarHandle;
import java.util.List;

/** These loops are racy, but they end on `java`, whose compilers do not move a load across either call. */
public class SpinningOnPlainFields {
    static boolean isDone;

    static void spin() {
        while (!isDone) Thread.onSpinWait();
    }

    static void fence() {
        while (!isDone) VarHandle.releaseFence();
    }

    public static void main(String[] args) throws InterruptedException {
        for (Runnable loop : List.<Runnable>of(SpinningOnPlainFields::spin, SpinningOnPlainFields::fence)) {
            isDone = false;
            Thread waiter = Hot.start(loop);
            Thread.sleep(500);
            isDone = true;
            waiter.join();
            System.out.println("ended");
        }
    }
}
