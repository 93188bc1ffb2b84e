import java.lang.reflect.Field;
import java.util.*;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Callable;

/** An object is finalised only if `Object`'s constructor has run on it, or it is a clone. */
public class Finalization {
    static final Map<String, Integer> finalized = new ConcurrentSkipListMap<>();

    static int fail() { throw new IllegalStateException(); }

    static class Plain {
        Plain(int n) { if (n < 0) fail(); }
        Plain(String early) { this(fail()); }
    }

    static class Tracked extends Plain implements Cloneable {
        Tracked(int n) { super(n); }
        Tracked(String early) { super(early); }
        Object copy() throws Exception { return clone(); }
        @Override protected void finalize() { finalized.merge(getClass().getSimpleName(), 1, Integer::sum); }
    }

    static class Whole extends Tracked { Whole() { super(1); } }
    static class FailsInArgument extends Tracked { FailsInArgument(int n) { super(n); } }
    static class FailsBeforeObject extends Tracked { FailsBeforeObject() { super("early"); } }
    static class FailsAfterObject extends Tracked { FailsAfterObject() { super(-1); } }
    static class Cloned extends Tracked { Cloned() { super(1); } }
    static class OnlyAllocated extends Tracked { OnlyAllocated() { super(1); } }

    static void repeat(Callable<Object> make) throws Exception {
        for (int i = 0; i < 1500; i++) {
            try { make.call(); } catch (IllegalStateException expected) { }
        }
    }

    public static void main(String[] args) throws Exception {
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        repeat(() -> new Plain(1));
        repeat(() -> new Whole());
        repeat(() -> new FailsInArgument(fail()));
        repeat(() -> new FailsBeforeObject());
        repeat(() -> new FailsAfterObject());
        repeat(() -> new Cloned().copy());
        repeat(() -> unsafe.allocateInstance(OnlyAllocated.class));
        for (int i = 0; i < 4; i++) {
            System.gc();
            System.runFinalization();
            Thread.sleep(30);
        }
        System.out.println(finalized);
    }
}
