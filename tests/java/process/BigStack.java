// The deep-recursion idiom, with a stack of a tenth of the machine's memory, of which little is touched.
// @modes interpreted default
import java.nio.file.*;

public class BigStack {
    static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }

    public static void main(String[] args) throws Exception {
        long kilobytes = 0;
        for (String line : Files.readAllLines(Path.of("/proc/meminfo")))
            if (line.startsWith("MemTotal") || line.startsWith("SwapTotal")) kilobytes += Long.parseLong(line.replaceAll("\\D", ""));
        // Asking about a file calls C.
        Runnable work = () -> System.out.println(depth(500_000) + " " + Files.exists(Path.of("/")));
        for (int round = 0; round < 3; round++) {
            Thread deep = new Thread(null, work, "deep", kilobytes / 10 << 10);
            deep.start();
            deep.join();
        }
    }
}
