import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;

/** Old objects of each kind that the collector must notice the death of. */
class Garbage {
    public static class Plugin {
        public static final int[] TABLE = {1, 2, 3};
    }

    static final class Finalised {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            NOTICES.incrementAndGet();
        }
    }

    static final AtomicInteger NOTICES = new AtomicInteger();
    /** HotSpot does not look for dead old objects unless it needs the room. */
    static final boolean NEEDS_REQUEST = !System.getProperty("java.vm.name").contains("rvm");

    final List<Object> strong = new ArrayList<>();
    final List<Reference<Object>> weak = new ArrayList<>();
    final Class<?> kept = loadPlugin();
    final Reference<Object> toKept = new WeakReference<>(kept.getClassLoader());

    Garbage() {
        Collections.addAll(strong, new Object(), loadPlugin(), new Finalised(), ("dead " + strong.size()).intern());
        for (Object object : strong) weak.add(new WeakReference<>(object));
        Cleaner.create().register(strong.get(0), NOTICES::incrementAndGet);
    }

    static Class<?> loadPlugin() {
        try (InputStream input = Garbage.class.getResourceAsStream("Garbage$Plugin.class")) {
            byte[] bytes = input.readAllBytes();
            return new ClassLoader(null) {
                final Class<?> plugin = defineClass(null, bytes, 0, bytes.length);
            }.plugin;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    boolean hasGone() {
        if (NEEDS_REQUEST) System.gc();
        return weak.stream().allMatch(reference -> reference.refersTo(null)) && NOTICES.get() == 2;
    }

    void reportSurvivors() {
        System.out.println(kept.getName() + " " + toKept.refersTo(kept.getClassLoader()));
    }
}
