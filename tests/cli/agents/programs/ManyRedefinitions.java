import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.*;
import java.util.*;

/** Busy threads never see a version older than the last that was installed, and old versions are freed. */
public class ManyRedefinitions {
    static volatile int installed;
    static volatile boolean isOver;

    static void work() {
        List<Throwable> traces = new ArrayList<>();
        for (int i = 0; !isOver; i++) {
            int floor = installed, seen = Versioned.number(i % 50);
            if (seen < floor) throw new AssertionError(seen + " after " + floor);
            if (i % 1000 == 0) traces.add(Versioned.trace());
            if (traces.size() > 20 && !traces.remove(0).getStackTrace()[0].getMethodName().equals("trace")) throw new AssertionError();
            if (i % 2000 == 0) Thread.yield();
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> System.out.println(e));
        List<Thread> threads = List.of(new Thread(ManyRedefinitions::work), new Thread(ManyRedefinitions::work));
        threads.forEach(Thread::start);
        String file = new String(ClassLoader.getSystemResourceAsStream("Versioned.class").readAllBytes(), ISO_8859_1);
        for (int version = 1; version <= Integer.parseInt(args[0]); version++) {
            byte[] next = file.replace("00000", "%05d".formatted(version)).getBytes(ISO_8859_1);
            Agent.instrumentation.redefineClasses(new ClassDefinition(Versioned.class, next));
            installed = version;
            if (Versioned.number(1) != version) throw new AssertionError(version);
        }
        isOver = true;
        for (Thread thread : threads) thread.join();
        System.out.println(Versioned.number(1));
    }
}

class Versioned {
    static final String TEN = "ten bytes ", HUNDRED = TEN + TEN + TEN + TEN + TEN + TEN + TEN + TEN + TEN + TEN;
    static final String KILO = HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED + HUNDRED;
    /** Together the versions are larger than the limit. */
    static final String BALLAST = KILO + KILO + KILO + KILO + KILO + KILO + KILO + KILO + KILO + KILO + KILO + KILO + KILO + KILO + KILO + KILO;

    static int number(int rounds) {
        int number = Integer.parseInt("00000");
        for (int i = 0; i < rounds; i++) number = Math.min(number, Integer.parseInt("00000"));
        return number;
    }

    static Throwable trace() { return new Throwable("00000"); }
}
