import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.cert.Certificate;

/** Runs `plug.In` from the jar or folder that it is given, in two loaders that say what they are asked for. */
public class Plugins {
    static class Telling extends URLClassLoader {
        final String patch;

        Telling(URL url, String patch) {
            super(new URL[] {url}, Plugins.class.getClassLoader());
            this.patch = patch;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            System.err.println("asked for " + name);
            return super.loadClass(name, resolve);
        }

        /** With a patch, one class is made on the spot, and claims to be from the folder. */
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (patch == null || !name.equals("plug.Part")) return super.findClass(name);
            try {
                String file = new String(Files.readAllBytes(Path.of(getURLs()[0].toURI()).resolve("plug/Part.class")), "ISO-8859-1");
                byte[] bytes = file.replace("????????", patch).getBytes("ISO-8859-1");
                return defineClass(name, bytes, 0, bytes.length, new CodeSource(getURLs()[0], (Certificate[]) null));
            } catch (Exception e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static WeakReference<ClassLoader> run(String[] args) throws Exception {
        try (Telling loader = new Telling(Path.of(args[0]).toUri().toURL(), args.length > 1 ? args[1] : null)) {
            try {
                Class<?> in = loader.loadClass("plug.In");
                System.out.println(in.getConstructor().newInstance() + " " + (in.getClassLoader() == loader) + " "
                        + (in.getModule() == loader.getUnnamedModule()) + " " + in.getProtectionDomain().getCodeSource().getLocation());
            } catch (LinkageError e) {
                System.out.println(e.getClass());
            }
            return new WeakReference<>(loader);
        }
    }

    public static void main(String[] args) throws Exception {
        WeakReference<ClassLoader> first = run(args), second = run(args);
        if (!Boolean.getBoolean("unload")) return;
        for (int i = 0; i < 10 && (first.get() != null || second.get() != null); i++) System.gc();
        System.out.println("unloaded " + (first.get() == null) + " " + (second.get() == null));
    }
}
