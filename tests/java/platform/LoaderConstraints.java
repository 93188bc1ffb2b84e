// Two loaders that disagree about a class cannot share a method that names it, however the method is reached.
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Supplier;

public class LoaderConstraints {
    public static class Disputed {}
    public interface Source { Disputed get(); }
    public static abstract class AbstractSource implements Source {}
    public static class Base {
        public static Disputed make() { return new Disputed(); }
        public Disputed get() { return new Disputed(); }
    }

    // The child loader defines Disputed and every class whose name starts with Own.
    public static class OwnImplementation implements Source { public Disputed get() { return null; } }
    public static class OwnSubclass extends AbstractSource { public Disputed get() { return null; } }
    public static class OwnOverride extends Base { public Disputed get() { return null; } }
    public interface OwnSource { Disputed get(); }
    public static class OwnInheritor extends Base implements OwnSource {}
    public interface OwnDefault extends Source { default Disputed get() { return null; } }
    public static class OwnDefaultUser implements OwnDefault {}
    public static class OwnBystander extends Base implements Source {}
    public static class OwnReference implements Runnable {
        public void run() { Supplier<Disputed> supplier = Base::make; }
    }
    public static class OwnLambda implements Runnable {
        static Source make(boolean wanted) { return wanted ? () -> null : null; }
        public void run() {
            for (int i = 0; i < 100; i++) make(false);
            make(true);
        }
    }

    static class Child extends URLClassLoader {
        Child() {
            super(new URL[] {LoaderConstraints.class.getProtectionDomain().getCodeSource().getLocation()});
        }

        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            boolean isOwn = name.contains("$Own") || name.endsWith("$Disputed");
            return isOwn && findLoadedClass(name) == null ? findClass(name) : super.loadClass(name, resolve);
        }
    }

    public static void main(String[] args) throws Exception {
        new Disputed();
        var child = new Child();
        child.loadClass("LoaderConstraints$Disputed");
        String[] names = {"Implementation", "Subclass", "Override", "Inheritor", "DefaultUser", "Bystander", "Reference", "Lambda"};
        for (String name : names) {
            for (int attempt = 0; attempt < 2; attempt++) {
                try {
                    Object made = child.loadClass("LoaderConstraints$Own" + name).getConstructor().newInstance();
                    if (made instanceof Runnable action) action.run();
                    System.out.println(name + ": linked");
                } catch (Error error) {
                    Throwable cause = error.getCause();
                    System.out.println(name + ": " + error.getClass() + (cause == null ? "" : " from " + cause.getClass()));
                }
            }
        }
    }
}
