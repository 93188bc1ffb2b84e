import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;

/** Performs each argument in turn: a use of the classes in `p` and `q`, a question about them, or a change to files. */
public class History {
    static final String[] FAMILY = {"p.Base", "p.Part", "p.Shape", "p.Util", "p.Util$Inner", "p.User", "p.Guest", "p.Fault", "q.Key"};

    public static void main(String[] actions) {
        for (String action : actions) {
            String outcome;
            try {
                outcome = String.valueOf(perform(action.split(",")));
            } catch (Throwable thrown) {
                outcome = describe(thrown);
            }
            System.out.println(action.concat(": ").concat(outcome));
        }
    }

    static String describe(Throwable thrown) {
        if (thrown instanceof InvocationTargetException) return describe(thrown.getCause());
        String name = thrown.getClass().getName();
        return thrown instanceof NoClassDefFoundError ? name.concat(" ").concat(thrown.getMessage()) : name;
    }

    static Object perform(String[] words) throws Throwable {
        switch (words[0]) {
            case "call": return p.User.step(Integer.parseInt(words[1]));
            case "heat": return p.User.repeat(Integer.parseInt(words[1]));
            case "guest": return p.Guest.visit();
            case "load": return History.class.getClassLoader().loadClass(words[1]).getName();
            case "where": return where(Class.forName(words[1], false, History.class.getClassLoader()));
            case "loaded": return loaded();
            case "define": return MethodHandles.privateLookupIn(p.Anchor.class, MethodHandles.lookup()).defineClass(Files.readAllBytes(Path.of(words[1])));
            case "guard":
                java.security.Security.setProperty("package.access", "q.");
                System.setSecurityManager(new SecurityManager());
                return "on";
            case "child": return inChild(words);
            case "replace": return Files.copy(Path.of(words[1]), parented(words[2]), StandardCopyOption.REPLACE_EXISTING);
            case "overwrite": return Files.write(parented(words[2]), Files.readAllBytes(Path.of(words[1])));
            case "delete": return Files.deleteIfExists(Path.of(words[1]));
            case "move": return Files.move(Path.of(words[1]), Path.of(words[2]));
            default: throw new AssertionError(words[0]);
        }
    }

    static Path parented(String name) throws Exception {
        Files.createDirectories(Path.of(name).toAbsolutePath().getParent());
        return Path.of(name);
    }

    static String where(Class<?> found) {
        Path source = Path.of(found.getProtectionDomain().getCodeSource().getLocation().getPath());
        return Arrays.asList(source.getFileName(), found.getPackage().getImplementationVersion(), found.getPackage().isSealed()).toString();
    }

    static List<String> loaded() throws Exception {
        Method find = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
        find.setAccessible(true);
        List<String> names = new ArrayList<>();
        for (String name : FAMILY) if (find.invoke(History.class.getClassLoader(), name) != null) names.add(name);
        return names;
    }

    /** Runs a step in a loader of its own, and lists the classes that the loader is asked for. */
    static Object inChild(String[] words) throws Exception {
        URL[] entries = new URL[words.length - 2];
        for (int i = 2; i < words.length; i++) entries[i - 2] = Path.of(words[i]).toUri().toURL();
        Set<String> asked = new TreeSet<>();
        try (var child = new URLClassLoader(entries, null) {
            @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
                asked.add(name);
                return super.findClass(name);
            }
        }) {
            Object result = child.loadClass("p.User").getMethod("repeat", int.class).invoke(null, Integer.parseInt(words[1]));
            return Arrays.asList(result, asked);
        }
    }
}
