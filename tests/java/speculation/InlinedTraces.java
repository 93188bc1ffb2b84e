// Every way to look at the stack sees inlined frames, with their lines, both when the look is common and when it is rare.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised-stressed deoptimised InlinedTraces\.describe\(.* for a null pointer, at InlinedTraces\$Probe\.look\(
// @expect optimised-stressed deoptimised InlinedTraces\.describe\(.* for a failed cast, at InlinedTraces\$Probe\.look\(
import java.util.*;
import java.util.function.IntFunction;

public class InlinedTraces {
    static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    static final int LOOKS = 9;

    static class Probe {
        int[] numbers = {1};
        Probe next;
        Object text = "text";

        Object look(int kind) {
            return switch (kind) {
                case 0 -> new Throwable().getStackTrace();
                case 1 -> Thread.currentThread().getStackTrace();
                case 2 -> WALKER.walk(frames -> frames.limit(5).map(f -> f.getMethodName() + "@" + f.getByteCodeIndex()).toList());
                case 3 -> WALKER.getCallerClass();
                case 4 -> numbers[kind];
                case 5 -> next.numbers;
                case 6 -> kind / (numbers[0] - 1);
                case 7 -> (Integer) text;
                case 8 -> new int[-kind];
                default -> null;
            };
        }
    }

    static class Wrapper {
        final Object seen;

        Wrapper(int kind) {
            seen = new Probe().look(kind);
        }
    }

    static synchronized Object twoSites(int kind, boolean isFirst) {
        IntFunction<Wrapper> make = Wrapper::new;
        if (isFirst) {
            return make.apply(kind).seen;
        }
        return make.apply(kind).seen;
    }

    static String describe(int kind, boolean isFirst) {
        try {
            Object seen = twoSites(kind, isFirst);
            return seen instanceof StackTraceElement[] trace ? top(trace) : String.valueOf(seen);
        } catch (RuntimeException e) {
            return e + top(e.getStackTrace());
        }
    }

    static String top(StackTraceElement[] trace) {
        StringBuilder text = new StringBuilder();
        for (StackTraceElement frame : trace) {
            text.append(' ').append(frame.getMethodName()).append(':').append(frame.getLineNumber());
            if (frame.getMethodName().equals("describe")) break;
        }
        return text.toString();
    }

    public static void main(String[] args) {
        Hot.warm(i -> describe(-1, (i & 1) == 0));
        for (int kind = 0; kind < LOOKS; kind++) Hot.show("rare", describe(kind, true));
        Map<String, Integer> counts = new TreeMap<>();
        Hot.warm(i -> counts.merge(describe(i % LOOKS, (i & 1) == 0), 1, Integer::sum));
        counts.forEach(Hot::show);
    }
}
