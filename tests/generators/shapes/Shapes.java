// @arguments 1 60
// @long-arguments 2 20000
// @rvm-options --log=jit
// @modes threshold1 optimised optimised-stressed
// @expect optimised,optimised-stressed \] optimised S\d+\.m\d+\(
// @expect optimised,optimised-stressed \] deoptimised S\d+\.m\d+\(
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * `Shapes SEED COUNT [FOLDER]` writes COUNT methods in the shapes that break optimising compilers, compiles them with
 * javac, runs them and prints a checksum for each. Every correct VM prints the same lines.
 *
 * The line `7 m12` is method m12 of FOLDER/SEED/S7.java, which depends only on SEED and 7. Classes that are already
 * there are reused, so a second VM pays only for running them.
 *
 * `-Donly=7` runs one class, and `-Donly=7.12` one method, with a line for each call. `-Dpause=MS` waits that long after
 * each class's warm-up, for a compiler that works in the background.
 */
public class Shapes {
    static final int METHODS_PER_CLASS = 20;
    static final int CLASSES_PER_BATCH = 250;
    /** No rare path is taken in the first phase. The other methods run between two phases, while this one is compiled. */
    static final int[] PHASE_ENDS = {World.FIRST_LATE_CALL, 450, World.CALLS};
    static final String ONLY = System.getProperty("only");

    /** What each generated class implements. */
    public interface Methods {
        long call(int method, int call, int x, long y, double z);
    }

    public static void main(String[] args) throws Exception {
        long seed = Long.parseLong(args[0]);
        int classes = (Integer.parseInt(args[1]) + METHODS_PER_CLASS - 1) / METHODS_PER_CLASS;
        Path folder = Files.createDirectories(Path.of(args.length > 2 ? args[2] : "shapes", args[0]));
        for (int first = 0; first < classes; first += CLASSES_PER_BATCH) {
            int end = Math.min(classes, first + CLASSES_PER_BATCH);
            generate(seed, first, end, folder);
            for (int index = first; index < end; index++) {
                if (ONLY == null || ONLY.equals("" + index) || ONLY.startsWith(index + ".")) run(index, folder);
            }
        }
    }

    /** javac gets a process of its own, so that it does not depend on the VM under test. */
    static void generate(long seed, int first, int end, Path folder) throws Exception {
        List<String> sources = new ArrayList<>();
        for (int index = first; index < end; index++) {
            String name = "S" + index;
            if (Files.exists(folder.resolve(name + ".class"))) continue;
            String source = new Expander(new Random(seed * 1_000_003 + index)).writeClass(name, METHODS_PER_CLASS);
            sources.add(Files.writeString(folder.resolve(name + ".java"), source).toString());
        }
        if (sources.isEmpty()) return;
        List<String> command = new ArrayList<>();
        command.add(String.join(File.separator, System.getProperty("java.home"), "bin", "javac"));
        command.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-nowarn", "-proc:none"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "-d", folder.toString()));
        command.addAll(sources);
        if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) throw new IllegalStateException("javac failed");
    }

    static void run(int index, Path folder) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            Methods methods = (Methods) loader.loadClass("S" + index).getConstructor().newInstance();
            long[] checksums = new long[METHODS_PER_CLASS];
            int[] thrown = new int[METHODS_PER_CLASS];
            int start = 0;
            for (int end : PHASE_ENDS) {
                for (int method = 0; method < METHODS_PER_CLASS; method++) {
                    if (!isChosen(index, method)) continue;
                    World.reset(checksums[method], index * 1000L + method * 7919L + start);
                    for (int call = start; call < end; call++) callOnce(methods, method, call);
                    checksums[method] = World.checksum;
                    thrown[method] += World.thrown;
                }
                if (start == 0) Thread.sleep(Long.getLong("pause", 0));
                start = end;
            }
            for (int method = 0; method < METHODS_PER_CLASS; method++) {
                if (!isChosen(index, method)) continue;
                System.out.println(index + " m" + method + " " + Long.toHexString(checksums[method]) + " thrown " + thrown[method]);
            }
        }
    }

    static boolean isChosen(int index, int method) {
        return !World.VERBOSE || ONLY.equals(index + "." + method);
    }

    static void callOnce(Methods methods, int method, int call) {
        try {
            World.mix(methods.call(method, call, World.anyInt(), World.anyLong(), World.anyDouble()));
        } catch (RuntimeException e) {
            World.caught(e);
        }
        World.inspectHeap();
        if (World.VERBOSE) System.out.println("call " + call + " " + Long.toHexString(World.checksum));
    }
}
