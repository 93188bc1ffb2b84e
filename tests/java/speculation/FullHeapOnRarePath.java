// Hot code that allocated nothing takes a rare path, which needs its objects, when the heap is full. It may succeed or
// throw OutOfMemoryError, but it must release its locks and never publish half an object.
// @options -Xmx16m
// @rvm-options --log=jit
// @modes interpreted threshold1 default optimised
// @expect optimised deoptimised FullHeapOnRarePath\.work\(.* at FullHeapOnRarePath\.inner\(
public class FullHeapOnRarePath {
    static final class Parcel {
        final long[] contents = new long[8];
        Parcel partner;
    }

    static final Object LOCK = new Object();
    static Object[] ballast;
    static Parcel escaped;

    static long inner(Parcel first, int number, int path) {
        Parcel second = new Parcel();
        second.partner = first;
        first.partner = second;
        second.contents[7] = number;
        synchronized (second) {
            if (path == 1) escaped = first;
            if (path == 2) escaped = second.partner;
            if (path == 3) escaped = first.partner.partner;
        }
        return first.contents[0] + second.contents[7];
    }

    static long work(int number, int path) {
        Parcel first = new Parcel();
        first.contents[0] = number;
        synchronized (LOCK) {
            return inner(first, number, path);
        }
    }

    static void fillHeap() {
        for (int size = 1 << 16; size > 0; size >>= 4) {
            try {
                while (true) {
                    Object[] block = new Object[size];
                    block[0] = ballast;
                    ballast = block;
                }
            } catch (OutOfMemoryError e) {
                // Smaller blocks may still fit.
            }
        }
    }

    static boolean isWhole(Parcel parcel) {
        return parcel.contents[0] == 21 && parcel.partner.contents[7] == 21 && parcel.partner.partner == parcel;
    }

    public static void main(String[] args) {
        for (int path = 1; path <= 3; path++) {
            Hot.warm(i -> work(i, 0));
            escaped = null;
            boolean isSound;
            fillHeap();
            try {
                long result = work(21, path);
                ballast = null;
                isSound = result == 42 && isWhole(escaped);
            } catch (OutOfMemoryError e) {
                ballast = null;
                isSound = escaped == null || isWhole(escaped);
            }
            Hot.show("sound", isSound);
            Hot.show("still locked", Thread.holdsLock(LOCK));
            Hot.show("with room again", work(21, path) + " " + isWhole(escaped));
        }
    }
}
