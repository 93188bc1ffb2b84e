// Method, field and constructor calls through reflection, and the look-ups that frameworks repeat.
import java.lang.reflect.*;

public final class Reflection {
    public static final class Bean {
        public int total;

        public Bean(int total) { this.total = total; }
        public int add(int amount, String label) { return total += amount + label.length(); }
    }

    public static void main(String[] args) throws Exception {
        int calls = 200_000 * Harness.size(args);
        Constructor<Bean> constructor = Bean.class.getConstructor(int.class);
        Method add = Bean.class.getMethod("add", int.class, String.class);
        Field total = Bean.class.getField("total");
        Harness.run(args, () -> {
            long checksum = 0;
            for (int i = 0; i < calls; i++) {
                Bean bean = constructor.newInstance(i);
                Method method = i % 16 == 0 ? bean.getClass().getMethod("add", int.class, String.class) : add;
                total.setInt(bean, (Integer) method.invoke(bean, i, "label") / 2);
                checksum = Harness.mix(checksum, (Integer) total.get(bean));
            }
            return checksum;
        });
    }
}
