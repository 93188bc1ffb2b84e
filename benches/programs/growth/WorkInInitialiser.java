// @options -Xmx3g
/** A singleton's constructor does real work while its class is still being initialised. */
public class WorkInInitialiser {
    static class Tables {
        static final int[] COUNTS = new int[1024];
        static final Tables INSTANCE = new Tables();
        long sum;

        static int step(int i) { return COUNTS[i & 1023] += i; }

        Tables() { for (int i = 0; i < 100_000_000; i++) sum += step(i) + COUNTS[7]; }
    }

    public static void main(String[] args) { System.out.println(Tables.INSTANCE.sum); }
}
