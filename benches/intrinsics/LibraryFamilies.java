import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.Deflater;

/** Paths of the library that are no intrinsics, but where the VM has a part. */
class LibraryFamilies {
    static final String[] WORDS = {"order", "customer-name", "id", "a rather longer piece of text", "x", "total", "Z\u00fcrich", "kg"};

    static Object escaped;

    record Point(int x, long y, String name) {}

    enum Colour { RED, GREEN, BLUE }

    public static class Bean {
        public int count;
        public Object value;
    }

    static void timeAll() throws Throwable {
        text();
        reflection();
        runtime();
        natives();
    }

    static long keep(Object object) {
        escaped = object;
        return 1;
    }

    static void text() throws Throwable {
        Pattern pattern = Pattern.compile("[a-z]+-([a-z]+)");
        Survey.time("concatenation of two strings", i -> keep(WORDS[i & 7] + WORDS[i >> 3 & 7]));
        Survey.time("concatenation with a number", i -> keep("item " + i));
        Survey.time("concatenation of many pieces",
                i -> keep("{\"id\":" + i + ",\"name\":\"" + WORDS[i & 7] + "\",\"cents\":" + i * 131L + '}'));
        Survey.time("String.intern", i -> keep(WORDS[i & 7].intern()));
        Survey.time("String.format", i -> keep(String.format("%s=%d", WORDS[i & 7], i)));
        Survey.time("String.hashCode", i -> WORDS[i & 3].substring(1).hashCode());
        Survey.time("String.replace, toUpperCase", i -> keep(WORDS[i & 7].replace("er", "re").toUpperCase()));
        Survey.time("String.split, startsWith", i -> WORDS[i & 7].split(" ").length + (WORDS[i & 7].startsWith("cus") ? 1 : 0));
        Survey.time("regular expression", i -> pattern.matcher(WORDS[i & 7]).matches() ? 1 : 0);
        Survey.time("Double.toString, parseDouble", i -> (long) Double.parseDouble(Double.toString((i & 1023) * 1.37)));
        Survey.time("BigDecimal", i -> BigDecimal.valueOf(i & 1023, 2).divide(BigDecimal.valueOf(7), MathContext.DECIMAL128).scale());
        Survey.time("record methods", i -> new Point(i, i, WORDS[i & 7]).hashCode() + (new Point(i, 2, "").equals(escaped) ? 1 : 0));
        Survey.time("record toString", i -> keep(new Point(i, i, WORDS[i & 7]).toString()));
    }

    static void reflection() throws Throwable {
        Bean bean = new Bean();
        Field count = Bean.class.getField("count"), value = Bean.class.getField("value");
        Constructor<Bean> constructor = Bean.class.getConstructor();
        Class<?>[] interfaces = {IntUnaryOperator.class};
        IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(null, interfaces, (self, method, arguments) -> arguments[0]);
        int[] numbers = new int[8];
        Survey.time("Field.get, set", i -> {
            value.set(bean, WORDS[i & 7]);
            return count.getInt(bean);
        });
        Survey.time("Constructor.newInstance", i -> keep(constructor.newInstance()));
        Survey.time("proxy call", i -> proxy.applyAsInt(i & 31));
        Survey.time("Array.get", i -> keep(java.lang.reflect.Array.get(i % 2 == 0 ? numbers : WORDS, i & 7)));
        Survey.time("Class.forName", i -> keep(Class.forName("java.util.ArrayList")));
        Survey.time("Class.getMethod", i -> keep(String.class.getMethod("length")));
        Survey.time("Enum.valueOf, values", i -> Colour.valueOf("GREEN").ordinal() + Colour.values()[i % 3].ordinal());
        Survey.time("doPrivileged", i -> keep(AccessController.doPrivileged((PrivilegedAction<String>) () -> WORDS[i & 7])));
        Survey.time("AccessController.getContext", i -> keep(AccessController.getContext()));
        Survey.time("serialisation", i -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(new ArrayList<>(List.of(i, 2.5, WORDS[i & 7])));
            }
            return keep(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
        });
    }

    static void runtime() throws Throwable {
        ReentrantLock lock = new ReentrantLock();
        Map<Integer, Integer> shared = new ConcurrentHashMap<>();
        Survey.time("new exception", i -> keep(new IllegalStateException(WORDS[i & 7])));
        Survey.time("getStackTrace", i -> keep(new Throwable().getStackTrace()));
        Survey.time("StackWalker", i -> keep(StackWalker.getInstance().walk(frames -> frames.findFirst())));
        Survey.time("two-dimensional array", i -> keep(new int[4][i & 7]));
        Survey.time("new WeakReference", i -> keep(new WeakReference<>(WORDS[i & 7])));
        Survey.time("ReentrantLock", i -> {
            lock.lock();
            lock.unlock();
            return 1;
        });
        Survey.time("Thread.holdsLock", i -> Thread.holdsLock(lock) ? 1 : 0);
        Survey.time("unpark, park", i -> {
            LockSupport.unpark(Thread.currentThread());
            LockSupport.park();
            return 1;
        });
        Survey.time("ThreadLocalRandom", i -> ThreadLocalRandom.current().nextInt(10) / 10);
        Survey.time("ConcurrentHashMap.merge", i -> shared.merge(i & 255, 1, Integer::sum));
        Survey.time("CompletableFuture", i -> CompletableFuture.completedFuture(i).thenApply(x -> x + 1).join());
        Survey.time("stores by two threads", i -> IntStream.range(0, 2).parallel().mapToLong(LibraryFamilies::churn).sum());
    }

    static final List<Map<Integer, String>> TABLES = List.of(new HashMap<>(), new HashMap<>());

    /** The threads share no object, but their objects are neighbours. */
    static long churn(int thread) {
        Map<Integer, String> table = TABLES.get(thread);
        for (int i = 0; i < 100_000; i++) table.put(i & 63, WORDS[i % 7]);
        return table.size();
    }

    static void natives() throws Throwable {
        byte[] bytes = new byte[64], packed = new byte[128];
        Deflater deflater = new Deflater();
        IntBuffer swapped = ByteBuffer.allocateDirect(256).order(ByteOrder.BIG_ENDIAN).asIntBuffer();
        int[] numbers = new int[64];
        Survey.time("Instant.now", i -> keep(Instant.now()));
        Survey.time("StrictMath.cbrt, log1p", i -> (long) (StrictMath.cbrt(i) + StrictMath.log1p(i)));
        Survey.time("copy with byte swaps", i -> swapped.put(0, numbers).capacity());
        Survey.time("Deflater.setInput, deflate", i -> {
            deflater.setInput(bytes, 0, 1);
            return deflater.deflate(packed);
        });
        try (FileOutputStream nowhere = new FileOutputStream("/dev/null")) {
            Survey.time("FileOutputStream.write", i -> {
                nowhere.write(bytes);
                return 1;
            });
            Survey.time("FileChannel.write", i -> nowhere.getChannel().write(ByteBuffer.wrap(bytes)));
        }
    }
}
