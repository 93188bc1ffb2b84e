import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/**
 * Runs `plug.In` from `lib/plugin.jar` within a jar. The arguments are that jar, the source to claim or `none`, and
 * perhaps a patch.
 */
public class Nested extends ClassLoader {
    final Map<String, byte[]> files = new HashMap<>();
    ProtectionDomain domain;

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = files.get(name.replace('.', '/').concat(".class"));
        if (bytes == null) throw new ClassNotFoundException(name);
        return defineClass(name, bytes, 0, bytes.length, domain);
    }

    static class Handler extends URLStreamHandler {
        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            throw new IOException("not to be opened");
        }
    }

    @SuppressWarnings("deprecation")
    public static void main(String[] args) throws Exception {
        Nested loader = new Nested();
        try (ZipFile fat = new ZipFile(args[0])) {
            ZipInputStream plugin = new ZipInputStream(fat.getInputStream(fat.getEntry("lib/plugin.jar")));
            for (ZipEntry entry; (entry = plugin.getNextEntry()) != null; ) {
                String file = new String(plugin.readAllBytes(), "ISO-8859-1");
                if (args.length > 2) file = file.replace("????????", args[2]);
                loader.files.put(entry.getName(), file.getBytes("ISO-8859-1"));
            }
        }
        Handler handler = new Handler();
        if (!args[1].equals("none")) {
            String path = new File(args[0]).toURI().getRawPath();
            URL url = new URL("jar", "", -1, args[1].substring("jar:".length()).replace("FAT", path), handler);
            loader.domain = new ProtectionDomain(new CodeSource(url, (Certificate[]) null), null);
        }
        Class<?> in = loader.loadClass("plug.In");
        System.out.println(in.getConstructor().newInstance());
        System.out.println(in.getProtectionDomain().getCodeSource().getLocation());
    }
}
