// @options -Xmx3g
import java.util.*;

/** Loads and drops 150,000 classes while five million entries stay alive. */
public class ScriptsBesideLargeHeap {
    public static class Script implements Runnable { public void run() {} }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    public static void main(String[] args) throws Exception {
        Map<Integer, String> live = new HashMap<>();
        for (int i = 0; i < 5_000_000; i++) live.put(i, "v" + i);
        byte[] bytes = Script.class.getResourceAsStream("ScriptsBesideLargeHeap$Script.class").readAllBytes();
        for (int i = 0; i < 150_000; i++) ((Runnable) new Loader().define(bytes).getConstructor().newInstance()).run();
        System.out.println(live.size());
    }
}
