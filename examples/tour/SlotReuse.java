import java.lang.ref.WeakReference;

/** A variable that is out of scope still holds its object, until another takes its slot. */
public class SlotReuse {
    static WeakReference<Object> watched;

    static Object watch(Object object) {
        watched = new WeakReference<>(object);
        return object;
    }

    static void abandon() {
        {
            Object block = watch(new byte[1 << 20]);
        }
        System.gc();
    }

    static void overwrite() {
        {
            Object block = watch(new byte[1 << 20]);
        }
        int other = 0;
        System.gc();
    }

    public static void main(String[] args) {
        abandon();
        System.out.println("abandoned: " + (watched.refersTo(null) ? "collected" : "kept"));
        overwrite();
        System.out.println("overwritten: " + (watched.refersTo(null) ? "collected" : "kept"));
    }
}
