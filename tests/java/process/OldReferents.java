// References to an object that has grown old are cleared in the end, though the program makes only young garbage.
// @modes interpreted default cached
import java.lang.ref.*;
import java.util.concurrent.atomic.AtomicBoolean;

public class OldReferents {
    static Object held = new Object(), sink;

    public static void main(String[] args) {
        var weak = new WeakReference<>(held);
        var cleaned = new AtomicBoolean();
        Cleaner.create().register(held, () -> cleaned.set(true));
        for (int i = 0; i < 6_000; i++) sink = new byte[1000];
        held = null;
        for (long kilobytes = 0; !cleaned.get() && kilobytes < 200_000_000; kilobytes++) sink = new byte[1000];
        System.out.println(weak.get() + " " + cleaned);
    }
}
