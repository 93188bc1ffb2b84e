// Each method is called once, so it is optimised only by entering a running loop, and it leaves that code by a rare path.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised \] optimised LoopEntries\.nested\(.* for a loop
// @expect optimised-stressed deoptimised LoopEntries\.nested\(
// @expect optimised-stressed deoptimised LoopEntries\.locked\(
// @expect optimised-stressed deoptimised LoopEntries\.throwsOutOfLock\(
public class LoopEntries {
    static final int TRIPS = 400_000, LATE = TRIPS - 1000;

    static final class Counter { long value; }

    static Object escaped;

    static long nested() {
        long sum = 0;
        for (int i = 0; i < 40; i++) {
            double scale = i * 0.5;
            for (int j = i; j < 140; j++) {
                Counter row = new Counter();
                for (int k = 0; k < 100; k++) row.value += i ^ j ^ k;
                if (i == 38 && j == 77) escaped = row;
                sum = sum * 3 + row.value + (long) scale;
            }
            if (i % 8 == 0) Hot.pause();
        }
        return sum + ((Counter) escaped).value;
    }

    /** The objects exist and are locked before the loop is entered, and two locals name one of them. */
    synchronized long locked() {
        Counter first = new Counter();
        Counter alias = first;
        Counter second = new Counter();
        synchronized (first) {
            synchronized (second) {
                for (int i = 0; i < TRIPS; i++) {
                    if (i == TRIPS / 2) Hot.pause();
                    synchronized (alias) {
                        alias.value += i;
                    }
                    second.value ^= first.value;
                    if (i == LATE) Hot.show("held", Thread.holdsLock(this) && Thread.holdsLock(first) && Thread.holdsLock(second));
                }
            }
        }
        return Thread.holdsLock(first) ? -1 : second.value;
    }

    static synchronized long throwsOutOfLock(int[] data) {
        long sum = 0;
        try {
            for (int i = 0; ; i++) {
                if (i == TRIPS / 2) Hot.pause();
                sum += data[i / 1000] + i;
            }
        } finally {
            Hot.show("finally saw", sum);
        }
    }

    /** These loops run with an exception, and then a result, waiting in a hidden local. */
    static long inFinally(boolean fails) {
        long sum = 17;
        try {
            if (fails) throw new IllegalStateException("pending");
            return sum;
        } finally {
            for (int i = 0; i < TRIPS; i++) {
                if (i == TRIPS / 2) Hot.pause();
                sum += i == LATE ? sum : i;
            }
            Hot.show("loop in finally", sum);
        }
    }

    /** The second loop has never run when the first is compiled, and it reuses the first one's slots for other types. */
    static double consecutive(int start) {
        double result = 0;
        {
            long bits = 1;
            for (int i = start; i < start + TRIPS; i++) bits = bits * 5 + i;
            result += bits >> 40;
        }
        String text = "abc";
        float weight = 0;
        for (int i = start + TRIPS; i > start; i -= 3) weight += text.charAt(Math.floorMod(i, 3)) * 0.25f;
        return result + weight;
    }

    /** The loop's header is also reached from a handler. */
    static int retrying() {
        int failures = 0;
        int i = 0;
        while (i < TRIPS) {
            try {
                while (i < TRIPS) failures += 1 / (++i % 50_000 == 0 ? 0 : 2);
            } catch (ArithmeticException e) {
                failures += i;
                Hot.pause();
            }
        }
        return failures;
    }

    public static void main(String[] args) {
        Hot.show("nested", nested());
        LoopEntries entries = new LoopEntries();
        Hot.show("locked", entries.locked() + " " + Thread.holdsLock(entries));
        try {
            throwsOutOfLock(new int[TRIPS / 1000]);
        } catch (ArrayIndexOutOfBoundsException e) {
            Hot.show(e.getMessage(), e.getStackTrace()[0] + " " + Thread.holdsLock(LoopEntries.class));
        }
        Hot.show("returned", inFinally(false));
        try {
            inFinally(true);
        } catch (IllegalStateException e) {
            Hot.show("rethrown", e.getMessage());
        }
        Hot.show("consecutive", consecutive(Integer.MAX_VALUE - TRIPS));
        Hot.show("retrying", retrying());
    }
}
