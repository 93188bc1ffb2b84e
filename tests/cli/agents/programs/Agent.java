import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.*;
import java.security.ProtectionDomain;

/** Says how it was started, and names the classes of `Greeter` as they load. */
public class Agent implements ClassFileTransformer {
    static Instrumentation instrumentation;
    static boolean reshapes;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        if ("fail".equals(options)) throw new IllegalStateException("the agent has failed");
        reshapes = "reshape".equals(options) || System.getenv("RESHAPE") != null;
        if ("quiet".equals(options)) return;
        System.out.println("premain " + options + " " + given.isRedefineClassesSupported() + " "
            + given.isRetransformClassesSupported() + " " + given.isNativeMethodPrefixSupported());
        given.addTransformer(new Agent());
    }

    public static void agentmain(String options, Instrumentation given) {
        System.out.println("agentmain " + options);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
        if (name.startsWith("Greeter") || name.endsWith("/Phaser") || name.equals("java/sql/Time") || name.equals("java/math/BigDecimal"))
            System.out.println("saw " + name);
        if (!reshapes || !name.endsWith("/Phaser")) return null;
        return new String(file, ISO_8859_1).replace("evenQ", "extra").getBytes(ISO_8859_1);
    }
}
