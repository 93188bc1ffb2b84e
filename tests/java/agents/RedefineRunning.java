// @options -Djdk.attach.allowAttachSelf=true
// @jdks 17..
// @modes threshold1 cached optimised
import java.lang.invoke.*;
import java.lang.reflect.Method;
import java.util.function.*;

/** Each class is redefined from within code that has inlined it, at each kind of place where such code can stop. */
public class RedefineRunning {
    static final int TURN = 30_000;

    static void afterCall() {
        long sum = 0;
        int constant = 5, copy;
        for (int i = 0; i < TURN + 10; i++) {
            copy = i;
            sum += constant + CallA.value() + maybe(i, CallA.class, "CallB") + CallA.value() * 3L + copy;
        }
        System.out.println("call " + sum);
    }

    static double maybe(int i, Class<?> target, String twin) {
        if (i == TURN) Agents.redefine(target, twin);
        return 0.5;
    }

    static void withinInlined() {
        long sum = 0;
        for (int i = 0; i < TURN + 10; i++) sum += 7 + NestA.around(i);
        System.out.println("nested " + sum);
    }

    static synchronized void whileThrowing() {
        long sum = 0;
        for (int i = 0; i < TURN + 10; i++) {
            try {
                sum += ThrowA.value();
                fail(i);
            } catch (IllegalStateException e) {
                sum += 1000 * ThrowA.value();
            }
        }
        System.out.println("throw " + sum);
    }

    static void fail(int i) {
        if (i == TURN) Agents.redefine(ThrowA.class, "ThrowB");
        if (i % 100 == 0) throw new IllegalStateException();
    }

    static class FieldHolder {
        static int field = 3;
        static { Agents.redefine(StepA.class, "StepB"); }
    }

    static class MethodHolder {
        static int twice(int x) { return 2 * x; }
        static { Agents.redefine(LinkA.class, "LinkB"); }
    }

    static class InlinedHolder {
        static int field = 4;
        static { Agents.redefine(ResumeA.class, "ResumeB"); }
    }

    static int late(int i) { return i < TURN ? 0 : InlinedHolder.field; }

    static void whileResolving() {
        long sum = 0;
        for (int i = 0; i < TURN + 10; i++) sum += 1 + (i < TURN ? 0 : FieldHolder.field) + StepA.value();
        System.out.println("field " + sum);
    }

    static void whileLinking() {
        long sum = 0;
        for (int i = 0; i < TURN + 10; i++) sum += 1 + (i < TURN ? 0 : MethodHolder.twice(i)) + LinkA.value();
        System.out.println("link " + sum);
    }

    static void whileResuming() {
        long sum = 0;
        for (int i = 0; i < TURN + 10; i++) sum += 1 + late(i) + ResumeA.value();
        System.out.println("resume " + sum);
    }

    static volatile int spins;

    static void fromAnotherThread() throws Exception {
        Thread spinner = new Thread(() -> {
            while (SpinA.value() == 1) spins++;
        });
        spinner.start();
        while (spins < 10 * TURN) Thread.yield();
        Agents.redefine(SpinA.class, "SpinB");
        spinner.join();
        System.out.println("the loop has ended");
    }

    static final MethodHandle HANDLE = handle();

    static MethodHandle handle() {
        try {
            return MethodHandles.lookup().findVirtual(WaysA.class, "getAsInt", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void everyWay() throws Throwable {
        WaysA object = new WaysA(), heir = new WaysA() {};
        IntSupplier byInterface = object, reference = object::getAsInt, lambda = object.lambda();
        Method method = WaysA.class.getMethod("getAsInt");
        long[] sums = new long[7];
        for (int i = 0; i < TURN + 10; i++) {
            maybe(i, WaysA.class, "WaysB");
            sums[0] += object.getAsInt();
            sums[1] += heir.getAsInt();
            sums[2] += byInterface.getAsInt();
            sums[3] += reference.getAsInt();
            sums[4] += lambda.getAsInt();
            sums[5] += (int) HANDLE.invokeExact(object);
            sums[6] += (int) method.invoke(object);
        }
        System.out.println(java.util.Arrays.toString(sums) + " " + new WaysA().lambda().getAsInt() + " " + new WaysA());
    }

    public static void main(String[] args) throws Throwable {
        Agents.get();
        afterCall();
        withinInlined();
        whileThrowing();
        whileResolving();
        whileLinking();
        whileResuming();
        fromAnotherThread();
        everyWay();
        System.out.println(LoopA.run() + ", " + LoopA.run());
    }
}

class CallA { static int value() { return 1; } }
class CallB { static int value() { return 1000; } }
class ThrowA { static int value() { return 1; } }
class ThrowB { static int value() { return 1000; } }
class StepA { static int value() { return 1; } }
class StepB { static int value() { return 1000; } }
class LinkA { static int value() { return 1; } }
class LinkB { static int value() { return 1000; } }
class ResumeA { static int value() { return 1; } }
class ResumeB { static int value() { return 1000; } }
class SpinA { static int value() { return 1; } }
class SpinB { static int value() { return 1000; } }

class NestA {
    static int around(int i) { return 10 + turn(i) + inner(); }
    static int turn(int i) { return (int) RedefineRunning.maybe(i, NestA.class, "NestB"); }
    static int inner() { return 1; }
}

class NestB {
    static int inner() { return 100; }
    static int turn(int i) { return 0; }
    static int around(int i) { return 20_000 + inner(); }
}

class WaysA implements IntSupplier {
    private final int secret;
    WaysA() { secret = 1; }
    public int getAsInt() { return secret; }
    IntSupplier lambda() { return () -> secret + 1; }
    @Override public String toString() { return "old"; }
}

class WaysB implements IntSupplier {
    private final int secret;
    WaysB() { secret = 7; }
    public int getAsInt() { return secret + 1000; }
    IntSupplier lambda() { System.out.print("new "); return () -> secret + 2000; }
    @Override public String toString() { return "new " + secret + super.toString().substring(0, 5); }
}

/** The frame goes on in the old version, and resolves that version's constants. */
class LoopA {
    static String run() {
        long sum = 0;
        for (int i = 0; i < 3 * RedefineRunning.TURN; i++) {
            RedefineRunning.maybe(i, LoopA.class, "LoopB");
            sum += step();
        }
        return "old " + sum + new StringBuffer("!");
    }
    private static int step() { return 1; }
}

class LoopB {
    static String run() { return "new " + step(); }
    private static int step() { return 2; }
}
