// On a later JDK, java itself may never let go of the key.
// @jdks ..21
// @options -Xmx64m
// @modes threshold1 default cached
import java.lang.ref.WeakReference;

/** A compiled frame lets go of a dead local in the end, and at once if memory runs out, as it does on java. */
public class DeadLocalsReleased {
    static Object sink;

    static int outgrowsHeap() {
        byte[] first = new byte[36 << 20];
        int sum = first.length;
        for (int i = 0; i < 300_000_000; i++) {
            sum += i ^ sum >> 3;
            if (i % 100_000_000 == 99_999_999) sum += new byte[36 << 20].length;
        }
        return sum;
    }

    static void waitsForCollection() {
        Object key = new Object();
        var weak = new WeakReference<>(key);
        while (weak.get() != null) sink = new byte[1000];
    }

    public static void main(String[] args) {
        System.out.println(outgrowsHeap());
        waitsForCollection();
        System.out.println("collected");
    }
}
