import com.sun.tools.attach.VirtualMachine;
import java.io.InputStream;
import java.lang.instrument.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.jar.*;

/** An agent that a case loads into its own VM, and ways to make new class files without a library. */
public class Agents {
    private static volatile Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) { instrumentation = given; }

    public static void agentmain(String options, Instrumentation given) { instrumentation = given; }

    static Instrumentation get() throws Exception {
        if (instrumentation == null) {
            Manifest manifest = new Manifest();
            Attributes attributes = manifest.getMainAttributes();
            attributes.putValue("Manifest-Version", "1.0");
            attributes.putValue("Agent-Class", "Agents");
            for (String power : new String[] {"Redefine-Classes", "Retransform-Classes", "Set-Native-Method-Prefix"})
                attributes.putValue("Can-" + power, "true");
            Path jar = Files.createTempFile("agent", ".jar");
            new JarOutputStream(Files.newOutputStream(jar), manifest).close();
            jar.toFile().deleteOnExit();
            VirtualMachine vm = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
            vm.loadAgent(jar.toString());
            vm.detach();
        }
        return instrumentation;
    }

    static byte[] file(String name) throws Exception {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            return in.readAllBytes();
        }
    }

    /** The texts must be equally long. */
    static byte[] replace(byte[] file, String text, String by) {
        return new String(file, StandardCharsets.ISO_8859_1).replace(text, by).getBytes(StandardCharsets.ISO_8859_1);
    }

    /** The class file of `twin`, under the name of `target`. */
    static byte[] disguised(String twin, Class<?> target) throws Exception {
        return replace(file(twin), twin, target.getName());
    }

    static void redefine(Class<?> target, String twin) {
        try {
            get().redefineClasses(new ClassDefinition(target, disguised(twin, target)));
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
