// @jdks 21..
import java.util.*;
import java.util.concurrent.*;

/** Passes numbers down a chain of 500 virtual threads, through queues that hold one each. */
public class Relay {
    static void relay(int depth, BlockingQueue<Long> from, BlockingQueue<Long> to, int count) throws InterruptedException {
        if (depth > 0) relay(depth - 1, from, to, count);
        else for (int i = 0; i < count; i++) to.put(from.take() * 31 + 1);
    }

    public static void main(String[] args) throws Exception {
        int count = 20_000;
        List<BlockingQueue<Long>> queues = new ArrayList<>();
        for (int i = 0; i <= 500; i++) queues.add(new ArrayBlockingQueue<>(1));
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 500; i++) {
                int at = i;
                pool.submit(() -> { relay(at % 40, queues.get(at), queues.get(at + 1), count); return null; });
            }
            pool.submit(() -> { for (long i = 0; i < count; i++) queues.getFirst().put(i); return null; });
            System.out.println(pool.submit(() -> {
                long sum = 0;
                for (int i = 0; i < count; i++) sum ^= queues.getLast().take();
                return sum;
            }).get());
        }
    }
}
