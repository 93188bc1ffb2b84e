import java.io.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;

// Does what its argument names, each of which depends on the process's limits or would differ between runs.
public class Limited {
    enum Day { MON, TUE, WED, THU, FRI }

    static int hot(int n) { return n * 31 + 7; }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "files" -> {
                var open = new ArrayList<InputStream>();
                while (open.size() < 500) open.add(new FileInputStream("/dev/null"));
                System.out.println("opened");
            }
            case "loop" -> {
                int sum = 0;
                for (int i = 0; i < 100_000; i++) sum = hot(sum);
                System.gc();
                System.out.println(sum);
            }
            case "threads" -> {
                var started = new CountDownLatch(1);
                for (int i = 0; i < 200; i++) {
                    new Thread(() -> {
                        try {
                            started.await();
                        } catch (InterruptedException e) {
                            throw new AssertionError(e);
                        }
                    }).start();
                }
                started.countDown();
                System.out.println("started");
            }
            case "hashes" -> System.out.println(new HashSet<>(Arrays.asList(Day.values())) + " " + new Object());
            case "salt" -> System.out.println(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9));
            case "library" -> {
                System.load(new File(args[1]).getAbsolutePath());
                System.out.println("loaded");
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
