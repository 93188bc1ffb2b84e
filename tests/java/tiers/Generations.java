// Short-lived objects die in young collections, and a full one runs on request.
// @options -Xmx64m
// @rvm-options --stats
// @modes interpreted threshold1 default
// @expect all ^rvm: collections: [1-9]\d* young, [1-9] full
public class Generations {
    public static void main(String[] args) {
        int[][] recent = new int[64][];
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            int[] oldest = recent[i % recent.length];
            if (oldest != null) sum += oldest[249];
            (recent[i % recent.length] = new int[250])[249] = i;
        }
        System.gc();
        System.out.println(sum + recent[7][249]);
    }
}
