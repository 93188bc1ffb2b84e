import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.List;

/**
 * `Survey [FILTER...]` times the methods that the JDK marks `@IntrinsicCandidate`, a family at a time, through the
 * public methods that reach them. Each line has a family, its nanoseconds for one operation, and a checksum.
 */
public class Survey {
    static final long WARM_UP = 300_000_000, SAMPLE = 4_000_000;
    static final int SAMPLES = 5, CHECKED_OPERATIONS = 16;

    static List<String> filters;

    public interface Operation {
        long run(int i) throws Throwable;
    }

    public interface Repeater {
        long repeat(Operation operation, int count) throws Throwable;
    }

    /** Each family has a copy of this class, so that its operation is inlined as it would be in a program's own loop. */
    public static class Loop implements Repeater {
        public long repeat(Operation operation, int count) throws Throwable {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += operation.run(i);
            return sum;
        }
    }

    public static void main(String[] args) throws Throwable {
        filters = List.of(args);
        ScalarFamilies.timeAll();
        LibraryFamilies.timeAll();
        // The same code serves both sizes, as it does in most programs.
        for (int size : new int[] {8, 4096}) BulkFamilies.timeAll(size);
    }

    static void time(String family, Operation operation) throws Throwable {
        if (!filters.isEmpty() && filters.stream().noneMatch(family::contains)) return;
        Repeater loop = newLoop();
        long checksum = loop.repeat(operation, CHECKED_OPERATIONS);
        int count = 1;
        for (long end = System.nanoTime() + WARM_UP; System.nanoTime() < end; ) {
            if (elapsed(loop, operation, count) < SAMPLE / 100 && count < 1 << 20) count *= 2;
        }
        double best = Double.MAX_VALUE;
        for (int sample = 0; sample < SAMPLES; sample++) {
            long spent = 0, operations = 0;
            for (; spent < SAMPLE; operations += count) spent += elapsed(loop, operation, count);
            best = Math.min(best, (double) spent / operations);
        }
        System.out.println(family + "\t" + best + "\t" + checksum);
    }

    static volatile long sink;

    static long elapsed(Repeater loop, Operation operation, int count) throws Throwable {
        long start = System.nanoTime();
        sink = loop.repeat(operation, count);
        return System.nanoTime() - start;
    }

    static Repeater newLoop() throws Exception {
        try (InputStream file = Survey.class.getResourceAsStream("Survey$Loop.class")) {
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true).lookupClass();
            return (Repeater) copy.getConstructor().newInstance();
        }
    }
}
