// @jdks 21..
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;

/** A million virtual threads, all parked at once. */
public class MillionSleepers {
    public static void main(String[] args) {
        int threads = 1_000_000;
        CountDownLatch everyone = new CountDownLatch(threads);
        LongAdder sum = new LongAdder();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < threads; i++) {
                int id = i;
                pool.submit(() -> {
                    everyone.countDown();
                    everyone.await();
                    sum.add(id);
                    return null;
                });
            }
        }
        System.out.println(sum);
    }
}
