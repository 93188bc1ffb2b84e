import java.lang.instrument.*;
import java.security.ProtectionDomain;

/** Says how it was started, and names the classes of `Greeter` as they load. */
public class Agent implements ClassFileTransformer {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        if ("fail".equals(options)) throw new IllegalStateException("the agent has failed");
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
        if (name.startsWith("Greeter") || name.endsWith("/Phaser") || name.equals("java/sql/Time")) System.out.println("saw " + name);
        return null;
    }
}
