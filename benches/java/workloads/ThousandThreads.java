// A thousand threads, all alive at once, allocate and meet at a barrier.
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.LongAdder;

public final class ThousandThreads {
    public static void main(String[] args) {
        int count = 1000 * Harness.size(args);
        Harness.run(args, () -> {
            Phaser barrier = new Phaser(count);
            LongAdder total = new LongAdder();
            Thread[] threads = new Thread[count];
            java.util.Arrays.setAll(threads, id -> new Thread(() -> {
                StringBuilder text = new StringBuilder();
                for (int phase = 0; phase < 3; phase++) {
                    for (int i = 0; i < 100; i++) text.append(Integer.toHexString(id * i));
                    barrier.arriveAndAwaitAdvance();
                }
                total.add(text.toString().hashCode());
            }));
            for (Thread thread : threads) thread.start();
            for (Thread thread : threads) thread.join();
            return total.sum();
        });
    }
}
