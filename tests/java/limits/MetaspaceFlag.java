// -XX:MaxMetaspaceSize stops a program that keeps its classes, and not one that drops them.
// @options -XX:MaxMetaspaceSize=16m
// @modes default cached
import java.util.ArrayList;
import java.util.List;

public class MetaspaceFlag extends ClassLoader {
    static Class<?> define(byte[] bytes) {
        return new MetaspaceFlag().defineClass(null, bytes, 0, bytes.length);
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = MetaspaceFlag.class.getResourceAsStream("MetaspaceFlag.class").readAllBytes();
        List<Class<?>> kept = new ArrayList<>();
        try {
            for (int i = 0; i < 30_000; i++) kept.add(define(bytes));
        } catch (OutOfMemoryError error) {
            kept.clear();
            System.out.println(error);
        }
        for (int i = 0; i < 15_000; i++) define(bytes);
        System.out.println("dropped classes make room");
    }
}
