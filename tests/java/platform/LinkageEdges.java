// @options -ea
import java.io.InputStream;
import java.lang.reflect.Array;
import java.util.function.Supplier;

/** The errors of a call site whose constants cannot be resolved, and of reflection on odd classes. */
public class LinkageEdges {
    public static void main(String[] args) throws Exception {
        Runnable site = (Runnable) new Refusing().loadClass("LinkageEdges$Site").getConstructor().newInstance();
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                site.run();
            } catch (Throwable error) {
                System.out.println(error + ", caused by " + error.getCause());
            }
        }
        System.out.println(int.class.desiredAssertionStatus() + " " + Site[].class.desiredAssertionStatus());
        report(() -> Array.newInstance(void.class, -1));
        report(() -> Array.newInstance(void.class, 1, -2));
    }

    static void report(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException exception) {
            System.out.println(exception);
        }
    }

    public static class Refused {}

    public static class Site implements Runnable {
        public void run() {
            Supplier<Object> maker = Refused::new;
            maker.get();
        }
    }

    static class Refusing extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.endsWith("$Refused")) {
                throw new SecurityException("refused");
            }
            if (!name.endsWith("$Site")) {
                return super.loadClass(name, resolve);
            }
            try (InputStream file = LinkageEdges.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException exception) {
                throw new ClassNotFoundException(name, exception);
            }
        }
    }
}
