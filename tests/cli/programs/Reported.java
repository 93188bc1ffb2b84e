import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** Runs whose reports have something particular to show. The first argument says which. */
public class Reported {
    static long total;
    static Object garbage;

    static long fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    /** A long wait for a core does not count, or a busy machine could end the work before any sample. */
    static long nanosSince(long start) {
        return Math.min(System.nanoTime() - start, 2_000_000);
    }

    static void work(int millis) {
        for (long left = millis * 1_000_000L; left > 0; ) {
            long start = System.nanoTime();
            total += fib(20);
            left -= nanosSince(start);
        }
    }

    static void work(String[] args, long nanosPerUnit) {
        for (long left = Long.parseLong(args[1]) * nanosPerUnit; left > 0; ) {
            long start = System.nanoTime();
            for (int i = 0; i < 100_000; i++) total += i;
            left -= nanosSince(start);
        }
    }

    static int named(int numberOfCustomersWaitingInTheNorthernQueue, int numberOfCustomersWaitingInTheSouthernQueue) {
        return numberOfCustomersWaitingInTheNorthernQueue + numberOfCustomersWaitingInTheSouthernQueue;
    }

    public static void main(String[] args) throws Exception {
        int amount = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "work" -> {
                named(3, 4);
                work(amount);
                Thread other = new Thread(() -> work(args, 1_000_000), "<b>packer</b>");
                other.start();
                other.join();
                System.gc();
            }
            case "collect" -> {
                var collectors = ManagementFactory.getGarbageCollectorMXBeans();
                while (collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum() < amount) {
                    garbage = new byte[700_000];
                }
            }
            case "nap" -> {
                for (int i = 0; i < amount; i++) {
                    for (long end = System.nanoTime() + 100_000; System.nanoTime() < end; ) total++;
                    Thread.sleep(2);
                }
            }
            default -> throw new IllegalStateException("no <i>" + args[0]);
        }
    }
}
