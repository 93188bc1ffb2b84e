import java.io.IOException;
import java.io.InputStream;
import java.util.function.IntConsumer;

/** What the cases in this folder share. */
final class Hot {
    static final int CALLS = 30_000;
    private static final int ROUNDS = 6;

    /** Runs the body often. The pauses let a compiler in the background finish, even on one busy processor. */
    static void warm(IntConsumer body) {
        for (int i = 0; i < CALLS; i++) {
            body.accept(i);
            if (i % (CALLS / ROUNDS) == CALLS / ROUNDS - 1) pause();
        }
    }

    static void pause() {
        try {
            Thread.sleep(5);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void show(String label, Object value) {
        System.out.println(label + ": " + value);
    }

    static Thread start(Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Defines one class of this folder a second time, and leaves the others to its parent. */
    static final class CopyLoader extends ClassLoader {
        Class<?> copy(String name, java.security.ProtectionDomain domain) throws IOException {
            try (InputStream in = getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length, domain);
            }
        }
    }
}
