import java.lang.management.ManagementFactory;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;

/** Answers each argument with a line: a question below, or else the system property of that name. */
public class Probe {
    public static void main(String[] args) throws Exception {
        for (String question : args) System.out.println(answer(question));
    }

    static Object answer(String question) throws Exception {
        switch (question) {
            case "heap": return Runtime.getRuntime().maxMemory() >> 20;
            case "processors": return Runtime.getRuntime().availableProcessors();
            case "options": return ManagementFactory.getRuntimeMXBean().getInputArguments();
            case "assertions":
                return java.util.List.of(Probe.class.desiredAssertionStatus(),
                        com.acme.Echo.class.desiredAssertionStatus(), String.class.desiredAssertionStatus());
            case "opened":
                try {
                    String.class.getDeclaredField("value").setAccessible(true);
                    return true;
                } catch (InaccessibleObjectException e) {
                    return false;
                }
            case "direct":
                try {
                    return ByteBuffer.allocateDirect(2 << 20).capacity();
                } catch (OutOfMemoryError e) {
                    return "refused";
                }
            case "depth": return depth();
            case "loader": return com.acme.Echo.class.getClassLoader() == null ? "boot" : "other";
            case "clock": return System.nanoTime();
            case "collect":
                System.gc();
                return "collected";
            case "generate":
                Runnable lambda = () -> {};
                Object proxy = Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (p, m, a) -> null);
                byte[] bytes = Probe.class.getResourceAsStream("Probe$Woven.class").readAllBytes();
                new ClassLoader() {{ defineClass(null, bytes, 0, bytes.length, Probe.class.getProtectionDomain()); }};
                return proxy != lambda;
            case "input": System.exit(System.in.readAllBytes().length / 10_000);
            case "exit": System.exit(7);
            case "throw": throw new IllegalStateException("asked for", new ArithmeticException("the cause"));
            default: return System.getProperty(question);
        }
    }

    /** Defined from bytes, as a generator would. */
    static class Woven {}

    static int depth() {
        try {
            return depth() + 1;
        } catch (StackOverflowError e) {
            return 0;
        }
    }
}

class NoMain {}
