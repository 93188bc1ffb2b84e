// Code that folded the target of a call site must notice when this or another thread changes it.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised retired optimised code of ChangedCallSites\.spinOnMutable\(.* for a call site's new target
// @expect optimised retired optimised code of ChangedCallSites\.spinOnSwitch\(.* for a call site's new target
// @expect optimised retired optimised code of ChangedCallSites\.retargetOwnLoop\(.* for a call site's new target
// @expect optimised \] optimised ChangedCallSites\.spinOnVolatile\(
import static java.lang.invoke.MethodHandles.constant;

import java.lang.invoke.*;

public class ChangedCallSites {
    static final MutableCallSite MUTABLE = new MutableCallSite(constant(int.class, 1));
    static final VolatileCallSite VOLATILE = new VolatileCallSite(constant(int.class, 1));
    static final MutableCallSite RESTLESS = new MutableCallSite(constant(int.class, 0));
    static final SwitchPoint SWITCH = new SwitchPoint();
    static final MethodHandle CALL_MUTABLE = MUTABLE.dynamicInvoker(), CALL_VOLATILE = VOLATILE.dynamicInvoker(),
        CALL_RESTLESS = RESTLESS.dynamicInvoker(), CALL_SWITCH = SWITCH.guardWithTest(constant(int.class, 1), constant(int.class, 2));

    static volatile boolean changed;
    static volatile int progress;

    // Each loop makes one more call after it has seen that the change is complete, and that call must be to the new target.
    static int spinOnMutable() throws Throwable {
        for (int i = 0; ; progress = i++) {
            boolean isLast = changed;
            int value = (int) CALL_MUTABLE.invokeExact();
            if (isLast) return value;
        }
    }

    static int spinOnSwitch() throws Throwable {
        for (int i = 0; ; progress = i++) {
            boolean isLast = changed;
            int value = (int) CALL_SWITCH.invokeExact();
            if (isLast) return value;
        }
    }

    /** A volatile site needs no other synchronisation. */
    static int spinOnVolatile() throws Throwable {
        for (int i = 0; ; progress = i++) {
            int value = (int) CALL_VOLATILE.invokeExact();
            if (value != 1) return value;
        }
    }

    static void changeWhenHot(Runnable change) {
        changed = false;
        progress = 0;
        Hot.start(() -> {
            while (progress < 100_000) Hot.pause();
            Hot.pause();
            change.run();
            changed = true;
        });
    }

    /** Changes the target between two calls in one iteration, again and again. */
    static long retargetOwnLoop() throws Throwable {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            sum = sum * 3 + (int) CALL_RESTLESS.invokeExact();
            if (i >= 100_000 && i % 2000 == 0) RESTLESS.setTarget(constant(int.class, i));
            sum += (int) CALL_RESTLESS.invokeExact();
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        for (int target = 2; target <= 4; target++) {
            MethodHandle next = constant(int.class, target);
            changeWhenHot(() -> {
                MUTABLE.setTarget(next);
                MutableCallSite.syncAll(new MutableCallSite[] {MUTABLE});
            });
            Hot.show("mutable", spinOnMutable());
        }
        changeWhenHot(() -> SwitchPoint.invalidateAll(new SwitchPoint[] {SWITCH}));
        Hot.show("switch point", spinOnSwitch());
        changeWhenHot(() -> VOLATILE.setTarget(constant(int.class, 9)));
        Hot.show("volatile", spinOnVolatile());
        Hot.show("own loop", retargetOwnLoop());
    }
}
