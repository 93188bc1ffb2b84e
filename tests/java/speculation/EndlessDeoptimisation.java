// @rvm-options --opt-threshold=50 --deopt-stress=7
// @modes default
/** One frame goes back and forth between the tiers, getting further and taking no more stack each time. */
public class EndlessDeoptimisation {
    static int mix(int[] table, int hash, int index) {
        return hash * 31 + table[(index ^ hash) & 7];
    }

    public static void main(String[] args) {
        int[] table = {3, 1, 4, 1, 5, 9, 2, 6};
        int hash = 0;
        for (int i = 0; i < 2_000_000; i++) {
            hash = mix(table, hash, i);
        }
        System.out.println(hash);
    }
}
