// @jdks 25..
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.foreign.*;
import java.nio.file.*;
import java.util.*;

/** Scoped values, shared arenas, and the JDK's own views of a stack. */
public class ScopesAndFrames {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    static void descend(int depth) {
        ScopedValue.where(DEPTH, depth).run(() -> descend(DEPTH.get() + 1));
    }

    static List<String> frames(int depth, StackWalker.Option... options) {
        if (depth > 0) return frames(depth - 1, options);
        return StackWalker.getInstance(Set.of(options)).walk(frames -> frames.map(frame -> frame.getClassName()).toList());
    }

    public static void main(String[] arguments) throws Exception {
        Runnable lambda = () -> System.out.println(java.lang.constant.ClassDesc.ofDescriptor("I"));
        lambda.run();

        ScopedValue.where(DEPTH, -1).run(() -> {
            try {
                descend(0);
            } catch (StackOverflowError e) {
                System.out.println("after the overflow: " + DEPTH.get());
            }
        });
        System.out.println(DEPTH.isBound());

        MemorySegment segment;
        try (var arena = Arena.ofShared()) {
            segment = arena.allocateFrom(ValueLayout.JAVA_INT, 1, 2, 3);
            System.out.println(segment.getAtIndex(ValueLayout.JAVA_INT, 2));
        }
        try {
            segment.get(ValueLayout.JAVA_INT, 0);
        } catch (IllegalStateException e) {
            System.out.println(e);
        }

        System.out.println(frames(100).size() + " " + frames(100, StackWalker.Option.DROP_METHOD_INFO).size());
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .forEach(frame -> System.out.println(frame + " " + frame.getMethodType() + " " + frame.isNativeMethod()));
        System.out.println(Map.Entry[].class.accessFlags() + " " + int.class.accessFlags() + " " + Thread.State.class.accessFlags());

        Path dump = Path.of("dump.txt").toAbsolutePath();
        synchronized (dump) {
            java.lang.management.ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        }
        Files.readAllLines(dump).stream().dropWhile(line -> !line.contains("ScopesAndFrames.main")).limit(2)
                .forEach(line -> System.out.println(line.replaceAll("@.*", "")));
    }
}
