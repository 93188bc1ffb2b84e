// @options -Xmx3g
import java.util.concurrent.CountDownLatch;

/** One thread allocates beside 4,000 that sleep, each 100 frames deep. */
public class IdleThreads {
    static volatile Object last;

    static void descend(int depth, CountDownLatch ready) {
        if (depth > 0) descend(depth - 1, ready);
        ready.countDown();
        while (true) java.util.concurrent.locks.LockSupport.park();
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch ready = new CountDownLatch(4_000);
        for (int i = 0; i < 4_000; i++) {
            Thread idle = new Thread(() -> descend(100, ready));
            idle.setDaemon(true);
            idle.start();
        }
        ready.await();
        for (int i = 0; i < 200_000_000; i++) last = new int[20];
        System.out.println("done");
    }
}
