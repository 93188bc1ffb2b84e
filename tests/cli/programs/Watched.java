import java.net.URL;
import java.net.URLClassLoader;

/** Something for each view to show. The first argument says what to do. */
public class Watched {
    static final String HOSTILE = "</script><img src=x id=leak>\u001b[2J";
    static long total;

    interface Step { int next(int value); }

    static class Doubler implements Step { public int next(int value) { return value * 2; } }

    static class Negator implements Step { public int next(int value) { return -value; } }

    public static class Plugin implements Runnable {
        public void run() {
            for (int i = 0; i < 200_000; i++) total += i;
        }
    }

    static int choose(int key) {
        switch (key) {
            case 0: return 11;
            case 1: return 22;
            case 2: return 33;
            case 3: return 44;
            case 4: return 55;
            case 5: return 66;
            case 6: return 77;
            default: return (int) total;
        }
    }

    static void spin(long millis) {
        Step[] steps = {new Doubler(), new Negator()};
        for (long left = millis * 1_000_000; left > 0; ) {
            long start = System.nanoTime();
            for (int i = 0; i < 100_000; i++) total += steps[i & 1].next(i);
            // A long wait for a core does not count, or a busy machine could end the loop before any sample.
            left -= Math.min(System.nanoTime() - start, 5_000_000);
        }
    }

    static String echo(String text, boolean flag, char letter, double real, int[][] grid, Integer box, Class<?> type) {
        return text;
    }

    static void echo() {
        echo(HOSTILE, true, 'é', 0.5, new int[2][], 7, String.class);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "choose" -> System.out.println(choose(2));
            case "echo" -> echo();
            case "many" -> {
                for (int i = 0; i < 20_000; i++) choose(i);
                System.out.println("done");
            }
            case "thread" -> new Thread(Watched::echo, "work\ner").start();
            case "unload" -> {
                URL[] path = {Watched.class.getProtectionDomain().getCodeSource().getLocation()};
                for (int i = 0; i < 3; i++) {
                    ((Runnable) new URLClassLoader(path, null).loadClass("Watched$Plugin").getConstructor().newInstance()).run();
                    System.gc();
                }
            }
            default -> {
                spin(150);
                System.gc();
                echo();
                if (args[0].equals("exit")) System.exit(7);
                if (args[0].equals("throw")) throw new IllegalStateException();
                if (args[0].equals("wait")) {
                    System.out.println("waiting");
                    Thread.sleep(100_000);
                }
            }
        }
    }
}
