import java.lang.ref.WeakReference;
import java.util.*;

/** A local keeps its object after its last use in every tier. */
public class DeadLocals {
    static boolean stays() {
        Map<Object, String> map = new WeakHashMap<>();
        Object key = new Object();
        map.put(key, "v");
        System.gc();
        return map.keySet().iterator().hasNext();
    }

    static boolean argumentStays(Object key, WeakReference<Object> weak) {
        System.gc();
        return weak.get() != null;
    }

    static boolean staysInHandler() {
        Object key = new Object();
        var weak = new WeakReference<>(key);
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            System.gc();
        }
        return weak.get() != null;
    }

    static boolean staysPastLoop() {
        Object key = new Object();
        var weak = new WeakReference<>(key);
        int sum = 0;
        for (int i = 0; i < 5000; i++) sum += i;
        System.gc();
        return weak.get() != null && sum > 0;
    }

    public static void main(String[] args) {
        int kept = 0;
        for (int i = 0; i < 50; i++) if (stays() & staysInHandler()) kept++;
        System.out.println("kept " + kept + " of 50");
        Object key = new Object();
        var weak = new WeakReference<>(key);
        System.out.println(argumentStays(key, weak) + " " + staysPastLoop());
    }
}
