// Paths that had not run when their method was compiled behave as the others do, and a cast of null needs no class.
// @rvm-options --log=jit
// @expect threshold1 compiled RarePaths\.castNull
// @forbid all compiled RarePaths\.castNull.* for newly resolved sites
import java.util.Arrays;

public class RarePaths {
    static class Unused {}

    static class D1 {}
    static class D2 extends D1 {}
    static class D3 extends D2 {}
    static class D4 extends D3 {}
    static class D5 extends D4 {}
    static class D6 extends D5 {}
    static class D7 extends D6 {}
    static class D8 extends D7 {}
    static class D9 extends D8 {}
    static class Sibling extends D7 {}

    static int castNull(Object value) {
        return (Unused) value == null && !(value instanceof Unused) ? 1 : 0;
    }

    static int classify(Object value) {
        return (value instanceof D8 ? 1 : 0) + (value instanceof Object[] ? 2 : 0) + (value instanceof Number[] ? 4 : 0);
    }

    static synchronized int checked(int value, String label) {
        if (value < 0) throw new IllegalArgumentException(label + value);
        return value;
    }

    static int inlined(int value) {
        if (value < -5) throw new ArithmeticException("low");
        return value;
    }

    public static void main(String[] args) {
        Object[] values = {null, "", new D7(), new D8(), new D9(), new Sibling(), new int[0], new Long[0], args};
        int[] sums = new int[values.length];
        long total = 0;
        for (int i = 20_000; i > -100; i--) {
            sums[Math.floorMod(i, values.length)] += classify(values[Math.floorMod(i, values.length)]);
            try {
                total += castNull(null) + checked(inlined(i), "value ");
            } catch (RuntimeException e) {
                if (i % 33 == -1) System.out.println(e + " at " + e.getStackTrace()[0]);
                total += Thread.holdsLock(RarePaths.class) ? 1 << 20 : 1;
            }
        }
        System.out.println(total + " " + Arrays.toString(sums));
    }
}
