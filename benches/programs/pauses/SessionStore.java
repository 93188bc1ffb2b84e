// @options -Xmx3g
import java.util.*;

/** Replaces entries of a 1 GB map, amid short-lived garbage. Its "time" is the longest wait for one operation. */
public class SessionStore {
    record Session(String user, long[] visits) {}

    public static void main(String[] args) {
        SplittableRandom random = new SplittableRandom(1);
        int size = 5_000_000;
        Map<Integer, Session> store = new HashMap<>(2 * size);
        for (int i = 0; i < size; i++) store.put(i, new Session("user" + i, new long[8]));
        long longest = 0, last = System.nanoTime(), sum = 0;
        for (int i = 0; i < 25_000_000; i++) {
            int key = random.nextInt(size);
            Session old = store.get(key);
            sum += (old.user() + " came back for visit " + i).length();
            if (i % 2 == 0) store.put(key, new Session("user" + i, old.visits().clone()));
            if (i % 64 == 0) {
                long now = System.nanoTime();
                longest = Math.max(longest, now - last);
                last = now;
            }
        }
        System.err.println("iteration " + longest);
        System.out.println(sum);
    }
}
