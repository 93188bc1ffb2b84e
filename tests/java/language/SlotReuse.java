// @modes interpreted default
import java.lang.ref.WeakReference;

/** A local slot keeps its object alive after its scope ends, until the slot is reused or nulled. */
public class SlotReuse {
    static WeakReference<byte[]> watch;

    static void untouched() {
        { byte[] block = new byte[1 << 20]; watch = new WeakReference<>(block); }
        System.gc();
        report("untouched");
    }

    static void reused() {
        { byte[] block = new byte[1 << 20]; watch = new WeakReference<>(block); }
        int other = 1;
        System.gc();
        report("reused");
    }

    static void nulled() {
        { byte[] block = new byte[1 << 20]; watch = new WeakReference<>(block); block = null; }
        System.gc();
        report("nulled");
    }

    static void report(String label) {
        System.out.print(label);
        System.out.println(watch.get() == null ? ": freed" : ": kept");
    }

    public static void main(String[] args) {
        untouched();
        reused();
        nulled();
    }
}
