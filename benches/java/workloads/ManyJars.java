// Opens a class path of 500 jars, and loads a class and a resource from a hundred of them.
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.function.IntSupplier;
import java.util.jar.*;

public final class ManyJars {
    private static final String TEMPLATE = "PluginXXXXXX";

    static String className(int index) { return String.format("Plugin%06d", index); }

    /** Holds a copy of the template class under a name of the same length, and some resources. */
    static URL writeJar(Path folder, int index, String template) throws IOException {
        File file = folder.resolve(index + ".jar").toFile();
        file.deleteOnExit();
        try (JarOutputStream jar = new JarOutputStream(new BufferedOutputStream(new FileOutputStream(file)), new Manifest())) {
            jar.putNextEntry(new JarEntry(className(index) + ".class"));
            jar.write(template.replace(TEMPLATE, className(index)).getBytes(ISO_8859_1));
            for (int i = 0; i < 20; i++) {
                jar.putNextEntry(new JarEntry("data/" + index + "/" + i));
                jar.write(index);
            }
        }
        return file.toURI().toURL();
    }

    public static void main(String[] args) throws IOException {
        Path folder = Files.createTempDirectory("many-jars");
        folder.toFile().deleteOnExit();
        String template = new String(ManyJars.class.getResourceAsStream(TEMPLATE + ".class").readAllBytes(), ISO_8859_1);
        URL[] jars = new URL[500 * Harness.size(args)];
        for (int i = 0; i < jars.length; i++) jars[i] = writeJar(folder, i, template);
        Harness.run(args, () -> {
            long checksum = 0;
            try (URLClassLoader loader = new URLClassLoader(jars)) {
                for (int i = jars.length - 1; i >= 0; i -= jars.length / 100) {
                    var constructor = loader.loadClass(className(i)).getDeclaredConstructor();
                    constructor.setAccessible(true);
                    checksum = Harness.mix(checksum, ((IntSupplier) constructor.newInstance()).getAsInt());
                    checksum += loader.getResource("data/" + i + "/7").getProtocol().length();
                }
            }
            return checksum;
        });
    }
}

final class PluginXXXXXX implements IntSupplier {
    public int getAsInt() { return getClass().getName().hashCode(); }
}
