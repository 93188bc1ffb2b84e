import java.io.IOException;
import java.nio.file.*;

/** Repeats a step, and says on stderr whether the process's memory stayed flat once it had warmed up. */
final class Footprint {
    private static final long ALLOWED_GROWTH_MB = 48;

    interface Step { void run(int index) throws Exception; }

    static void watch(int count, Step step) throws Exception {
        long warm = 0;
        for (int i = 0; i < count; i++) {
            if (i == count / 4) warm = residentMegabytes();
            step.run(i);
        }
        long end = residentMegabytes();
        System.err.println("memory " + (end - warm <= ALLOWED_GROWTH_MB ? "flat" : "grew") + ": " + warm + " MB, then " + end + " MB");
    }

    private static long residentMegabytes() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
        }
        throw new IOException("the kernel reports no resident size");
    }
}
