// Calls through var handles and method handles, both plain and combined.
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;

public final class Handles {
    volatile long total;

    static int mix(int a, int b) { return a * 31 + b; }

    public static void main(String[] args) throws Exception {
        int calls = 1_000_000 * Harness.size(args);
        var lookup = MethodHandles.lookup();
        VarHandle total = lookup.findVarHandle(Handles.class, "total", long.class);
        VarHandle element = MethodHandles.arrayElementVarHandle(int[].class);
        MethodHandle mix = lookup.findStatic(Handles.class, "mix", methodType(int.class, int.class, int.class));
        MethodHandle length = lookup.findVirtual(CharSequence.class, "length", methodType(int.class));
        MethodHandle combined = MethodHandles.filterArguments(MethodHandles.insertArguments(mix, 1, 7), 0, length);
        Harness.run(args, () -> {
            var holder = new Handles();
            int[] counts = new int[64];
            try {
                for (int i = 0; i < calls; i++) {
                    int value = (int) mix.invokeExact(i, (int) combined.invokeExact((CharSequence) "text"));
                    element.setRelease(counts, i & 63, value + (int) element.getAcquire(counts, value & 63));
                    total.getAndAdd(holder, (long) counts[value & 63]);
                }
            } catch (Throwable thrown) {
                throw new AssertionError(thrown);
            }
            return holder.total;
        });
    }
}
