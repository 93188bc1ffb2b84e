// @options -Djdk.attach.allowAttachSelf=true -XX:+EnableDynamicAgentLoading
// @jdks 21..
// @modes cached
import java.util.concurrent.*;

/** A virtual thread is parked in code that has inlined a method, and in an old version, while they are replaced. */
public class RedefineParked {
    static final Semaphore parked = new Semaphore(0), redefined = new Semaphore(0);

    static int pause(int i) {
        if (i % 20_000 == 19_999) {
            parked.release();
            redefined.acquireUninterruptibly();
        }
        return 0;
    }

    public static void main(String[] args) throws Exception {
        Agents.redefine(ParkA.class, "ParkB");
        // The folder is compiled for JDK 17 too.
        var pool = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Future<String> result = pool.submit(ParkA::run);
        for (String twin : new String[] {"InnerB", "InnerA"}) {
            parked.acquire();
            Agents.redefine(InnerA.class, twin);
            Agents.redefine(ParkA.class, "ParkA");
            System.gc();
            redefined.release();
        }
        System.out.println(result.get() + " " + ParkA.run());
    }
}

class InnerA { static int value() { return 1; } }
class InnerB { static int value() { return 1000; } }
class ParkA { static String run() { return "first"; } }

class ParkB {
    static String run() {
        long sum = 0;
        for (int i = 0; i < 40_010; i++) sum += InnerA.value() + RedefineParked.pause(i) + InnerA.value();
        return "second ".concat(Long.toString(sum));
    }
}
