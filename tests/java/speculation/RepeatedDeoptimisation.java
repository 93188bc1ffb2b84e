// A frame that leaves and re-enters optimised code thousands of times uses no more stack for it.
// @options -Xss256k
// @rvm-options --log=jit --deopt-stress=20
// @modes optimised
// @expect optimised \] optimised RepeatedDeoptimisation\.main\(.* for a loop
public class RepeatedDeoptimisation {
    public static void main(String[] args) {
        int[] counts = new int[64];
        long state = 1;
        for (int i = 0; i < 500_000; i++) {
            state = state * 6364136223846793005L + 1442695040888963407L;
            counts[(int) ((state >>> 33) % counts.length)]++;
            counts = (i & 1023) == 0 ? counts.clone() : counts;
        }
        // This goes through the VM, which checks the native stack.
        Runnable show = () -> Hot.show("linked", true);
        show.run();
        Hot.show("counts", java.util.Arrays.hashCode(counts));
    }
}
