import java.util.*;

// A large old space is reclaimed by cycles, in a heap with no room to keep its garbage, and nothing compacts it.
// @options -Xmx400m
// @rvm-options --log=gc,class
// @modes default
// @expect all Young \(end of marking\)
// @expect all unloaded Garbage.Plugin
// @forbid all Full \(\w+\) \d{6}K
public class LargeOldSpace {
    public static void main(String[] args) {
        Garbage garbage = new Garbage();
        SplittableRandom random = new SplittableRandom(1);
        int[][] table = new int[60_000][];
        long sum = 0;
        for (int step = 0; step < 8 * table.length; step++) {
            int index = step < table.length ? step : random.nextInt(table.length);
            if (table[index] != null) sum += table[index][0] + table[index][table[index].length - 1];
            int[] entry = table[index] = new int[1 + random.nextInt(step % 1000 == 0 ? 100_000 : 700)];
            entry[0] = entry[entry.length - 1] = step;
            if (step == 2 * table.length) garbage.strong.clear();
        }
        System.out.println(sum);
        while (!garbage.hasGone()) table[0] = new int[1000];
        garbage.reportSurvivors();
    }
}
