// @options -Djdk.attach.allowAttachSelf=true -XX:-PrintWarnings
// @jdks 17..
// @modes default cached
import java.lang.instrument.*;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.function.*;
import java.util.jar.*;

/** What transformers see and in which order, and that their changes reach the JDK's own classes. */
public class Transformers {
    static Instrumentation instrumentation;

    static ClassFileTransformer add(String wanted, boolean canRetransform, UnaryOperator<byte[]> change) {
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override
            public byte[] transform(Module module, ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (!wanted.equals(name)) return null;
                String source = domain == null ? null : "a domain";
                System.out.println(name + " " + module.getName() + " " + (loader == null) + " " + old + " " + source);
                return change.apply(file);
            }
        };
        instrumentation.addTransformer(transformer, canRetransform);
        return transformer;
    }

    static void order() throws Exception {
        ClassFileTransformer last = add("Staged", true, file -> Agents.replace(file, "stage 1", "stage 2"));
        add("Staged", false, file -> Agents.replace(file, "stage 0", "stage 1"));
        add("Staged", false, file -> { throw new IllegalStateException(); });
        System.out.println(Staged.text());
        instrumentation.retransformClasses(Staged.class);
        System.out.println(Staged.text());
        instrumentation.removeTransformer(last);
        instrumentation.retransformClasses(Staged.class);
        System.out.println(Staged.text());
        instrumentation.redefineClasses(new ClassDefinition(Staged.class, Agents.replace(Agents.file("Staged"), "the ", "THE ")));
        System.out.println(Staged.text());
    }

    static void whileLoading() {
        add("Untouched", false, file -> file);
        add("java/util/concurrent/Phaser", true, file -> Agents.replace(file, " parties = ", " PARTIES = "));
        System.out.println(new Untouched().getClass());
        System.out.println(new java.util.concurrent.Phaser(2).toString().contains("PARTIES"));
    }

    /** Only the methods that change lose their intrinsics and their replacements in Rust. */
    static void coreClasses() throws Exception {
        String factor = new String(ByteBuffer.allocate(8).putDouble(Math.toDegrees(1)).array(), StandardCharsets.ISO_8859_1);
        add("java/lang/Math", true, file -> Agents.replace(file, factor, "@\0\0\0\0\0\0\0"));
        add("java/lang/StringLatin1", true, file -> file);
        long sum = 0;
        for (int i = 0; i < 5000; i++) {
            if (i == 4000) instrumentation.retransformClasses(Math.class, Class.forName("java.lang.StringLatin1"), Object.class);
            sum += Math.max(i, 7) + (int) Math.toDegrees(1) + "abc".indexOf("c");
        }
        System.out.println(sum);
    }

    static Path jarOf(String twin, String name) throws Exception {
        Path jar = Files.createTempFile("added", ".jar");
        jar.toFile().deleteOnExit();
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry(name + ".class"));
            out.write(Agents.replace(Agents.file(twin), twin, name));
        }
        return jar;
    }

    static void paths() throws Exception {
        instrumentation.appendToBootstrapClassLoaderSearch(new JarFile(jarOf("Untouched", "AddedBoot").toFile()));
        instrumentation.appendToSystemClassLoaderSearch(new JarFile(jarOf("Untouched", "AddedUser").toFile()));
        System.out.println(Class.forName("AddedBoot").getClassLoader() + " " + Class.forName("AddedUser").getClassLoader().getName());
    }

    static void prefixes() {
        System.loadLibrary("wrapped");
        ClassFileTransformer transformer = add("NativeA", false, file -> {
            try {
                return Agents.replace(Agents.file("NativeB"), "NativeB", "NativeA");
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
        instrumentation.setNativeMethodPrefix(transformer, "wrapped_");
        System.out.println(NativeA.found(1) + " " + NativeA.registered(2));
    }

    static void listings() {
        List<Class<?>> all = Arrays.asList(instrumentation.getAllLoadedClasses());
        List<Class<?>> own = Arrays.asList(instrumentation.getInitiatedClasses(Transformers.class.getClassLoader()));
        for (Class<?> type : List.of(Staged.class, String.class, String[].class, int[].class, int.class))
            System.out.println(type + " " + Collections.frequency(all, type) + " " + own.contains(type));
        System.out.println(all.stream().anyMatch(type -> type.getName().equals("java.util.concurrent.Exchanger")));
        System.out.println(new java.util.concurrent.Exchanger<>() != null && instrumentation.getObjectSize(new long[100]) == 816);
    }

    public static void main(String[] args) throws Exception {
        instrumentation = Agents.get();
        order();
        whileLoading();
        coreClasses();
        paths();
        prefixes();
        listings();
    }
}

class Staged { static String text() { return "the stage 0"; } }

class Untouched {}

class NativeA {
    static native int found(int x);
    static native int registered(int x);
}

class NativeB {
    static int found(int x) { return 100 + wrapped_found(x); }
    static int registered(int x) { return 200 + wrapped_registered(x); }
    static native int wrapped_found(int x);
    static native int wrapped_registered(int x);
}
