import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.function.Supplier;

/** Answers each argument with a line about something that a flag changes, or else with the flag of that name. */
public class Flagged {
    public static void main(String[] args) throws Exception {
        for (String question : args) System.out.println(answer(question));
    }

    static Object answer(String question) throws Exception {
        switch (question) {
            case "box": return Integer.valueOf(1000) == Integer.valueOf(1000);
            case "collects":
                var weak = new WeakReference<>(new Object());
                System.gc();
                return weak.get() == null;
            case "soft":
                var unused = new SoftReference<>(new Object());
                var used = new SoftReference<>(new Object());
                for (int i = 0; i < 3; i++) {
                    Thread.sleep(10);
                    used.get();
                    System.gc();
                }
                return unused.refersTo(null) + " " + used.refersTo(null);
            case "unloads":
                var loader = loadAgain();
                System.gc();
                return loader.get() == null;
            case "churn":
                for (int i = 0; i < 30; i++) System.gc();
                return "churned";
            case "trace": return depth(2000);
            case "hidden":
                Supplier<String> frames = () -> Arrays.toString(new Throwable().getStackTrace());
                Supplier<Long> walked = () -> StackWalker.getInstance().walk(stream -> stream.count());
                return frames.get().contains("$$Lambda") + " " + walked.get();
            case "null":
                try {
                    return ((String) null).length();
                } catch (NullPointerException e) {
                    return e.getMessage();
                }
            case "fill":
                try {
                    return new long[100_000_000].length;
                } catch (OutOfMemoryError e) {
                    return "caught";
                }
            case "version": return Runtime.Version.parse(System.getProperty("java.vm.version"));
            case "arguments": return String.join(" ", ManagementFactory.getRuntimeMXBean().getInputArguments());
            default:
                try {
                    var option = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption(question);
                    return option.getValue() + " " + option.getOrigin();
                } catch (IllegalArgumentException e) {
                    return e.getMessage();
                }
        }
    }

    static WeakReference<ClassLoader> loadAgain() throws Exception {
        URL[] path = {Flagged.class.getProtectionDomain().getCodeSource().getLocation()};
        return new WeakReference<>(new URLClassLoader(path, null).loadClass("Flagged").getClassLoader());
    }

    static int depth(int calls) {
        return calls == 0 ? new Throwable().getStackTrace().length : depth(calls - 1);
    }
}
