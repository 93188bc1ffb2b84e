// A thread breaks its own code's assumption about the class hierarchy, from under frames that hold unallocated objects.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised retired optimised code of SubclassUnderInlinedFrames\.outer\(.* for a new subclass
public class SubclassUnderInlinedFrames {
    static final class Point {
        int x;
        Point other;
        Point(int x) { this.x = x; }
    }

    static class Scale { int of(int x) { return x; } }
    static class LateScale extends Scale { int of(int x) { return -7 * x; } static Scale make() { return new LateScale(); } }
    abstract static class Source { abstract int next(); }
    static class OnlySource extends Source { int next() { return 1; } }
    static class LateSource extends Source { int next() { return 100; } static Source make() { return new LateSource(); } }
    static class Leaf {}
    static class LateLeaf extends Leaf { static Leaf[] makeArray() { return new LateLeaf[1]; } static Leaf make() { return new LateLeaf(); } }

    static Scale scale = new Scale();
    static Source source = new OnlySource();

    /** Three other targets keep the call of the action from being inlined, so the caller's code is still on the stack. */
    static final Runnable[] IDLE = {() -> {}, () -> {}, () -> {}};

    static int inner(Point point, Runnable action) {
        synchronized (point) {
            point.x += scale.of(2);
            action.run();
            return scale.of(point.other.x) + (Thread.holdsLock(point) ? 1000 : 0);
        }
    }

    static long outer(int seed, Runnable action) {
        Point first = new Point(seed);
        Point second = new Point(seed + 1);
        first.other = second;
        second.other = first;
        long sum = 0;
        for (int i = 0; i < 3; i++) sum = sum * 31 + inner(first, action) + second.other.x;
        return sum;
    }

    static long unwind(int depth, Runnable action) {
        Point point = new Point(source.next());
        try {
            if (depth == 0) action.run();
            return depth == 0 ? 0 : unwind(depth - 1, action) + point.x;
        } catch (IllegalStateException e) {
            if (depth % 100 != 50) throw e;
            return point.x + source.next();
        } finally {
            total += source.next();
        }
    }

    static long total;

    /** While Leaf has no subclass, neither the store nor the comparison needs a check. */
    static boolean store(Leaf[] array, Leaf leaf) {
        array[0] = leaf;
        return leaf.getClass() == Leaf.class;
    }

    public static void main(String[] args) {
        Hot.warm(i -> total += outer(i, IDLE[i % 3]) + unwind(3, IDLE[i % 3]) + (store(new Leaf[1], new Leaf()) ? 1 : 0));
        Hot.show("warm-up", total);
        Hot.show("under a lock and a cycle", outer(5, () -> scale = LateScale.make()));
        Hot.show("while unwinding", unwind(400, () -> {
            source = LateSource.make();
            throw new IllegalStateException();
        }));
        Hot.show("finally blocks", total);
        Hot.show("exact class", store(new Leaf[1], LateLeaf.make()));
        try {
            store(LateLeaf.makeArray(), new Leaf());
        } catch (ArrayStoreException e) {
            Hot.show("array store", e);
        }
    }
}
