// Endless recursion through the VM's own machinery ends in StackOverflowError, with every lock released.
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.security.*;
import java.util.concurrent.Callable;

public class DeepRecursion {
    static Method method;
    static Constructor<?> constructor;
    static MethodHandle handle;
    static final Object LOCK = new Object();

    public DeepRecursion() throws Exception { constructor.newInstance(); }
    static void reflect() throws Exception { method.invoke(null); }
    static void viaHandle() throws Throwable { handle.invokeExact(); }
    static void locking() { synchronized (LOCK) { locking(); } }
    @SuppressWarnings("removal")
    static Object privileged() { return AccessController.doPrivileged((PrivilegedAction<Object>) DeepRecursion::privileged); }
    static int plain(int depth) { return depth == 0 ? 0 : 1 + plain(depth - 1); }
    static native void throughC();

    /** Asks the VM for another class whenever the VM asks it for one. */
    static class Restless extends ClassLoader {
        int count;
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return Class.forName("Missing".concat(Integer.toString(count++)), false, this);
        }
    }

    interface Step { void run() throws Throwable; }

    static void overflow(String label, Step step) {
        for (int round = 0; round < 2; round++) {
            try {
                step.run();
            } catch (Throwable thrown) {
                while (thrown.getCause() != null) thrown = thrown.getCause();
                System.out.println(label + ": " + thrown.getClass().getName());
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("recursion");
        method = DeepRecursion.class.getDeclaredMethod("reflect");
        constructor = DeepRecursion.class.getConstructor();
        handle = MethodHandles.lookup().findStatic(DeepRecursion.class, "viaHandle", MethodType.methodType(void.class));
        Callable<?> proxy = (Callable<?>) Proxy.newProxyInstance(null, new Class<?>[] {Callable.class}, (self, m, a) -> ((Callable<?>) self).call());
        // A class that is first initialised at the end of the stack would stay broken.
        new InvocationTargetException(new StackOverflowError()).getCause();

        System.out.println("depth " + plain(9000));
        Runnable all = () -> {
            overflow("reflection", DeepRecursion::reflect);
            overflow("constructor", DeepRecursion::new);
            overflow("method handle", DeepRecursion::viaHandle);
            overflow("proxy", proxy::call);
            overflow("privileged", DeepRecursion::privileged);
            overflow("class loading", () -> Class.forName("Missing", false, new Restless()));
            overflow("JNI", DeepRecursion::throughC);
            overflow("locking", DeepRecursion::locking);
            System.out.println("lock held: " + Thread.holdsLock(LOCK));
        };
        Thread small = new Thread(null, all, "small", 256 << 10);
        small.start();
        small.join();
        all.run();
    }
}
