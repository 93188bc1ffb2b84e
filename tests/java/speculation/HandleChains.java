// Chains of method handles in static finals fold into their caller. Their rare paths and failures must stay exact.
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised-stressed deoptimised HandleChains\.call\(.* for a division by zero, at HandleChains\.divide\(
import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;

public class HandleChains {
    static class Box {
        int value;
        Box(int value) { this.value = value; }
        int read() { return value; }
    }

    static class Negated extends Box {
        Negated(int value) { super(value); }
        int read() { return -value; }
    }

    static int cleanups;

    static int divide(int a, int b) { return a / b; }
    static int square(int a) { return a * a; }
    static boolean isNegative(int a) { return a < 0; }
    static int recover(ArithmeticException e, int a) { return e.getMessage().length() + a; }
    static int cleanUp(Throwable thrown, int result) { cleanups += thrown == null ? 1 : 1_000_000; return result; }
    static int accumulate(int sum, int i, int limit) { return sum + i * limit; }
    static int sum(int[] values) { return values[0] + values[1] + values[2]; }

    static final MethodHandle ARITHMETIC, GUARDED, CAUGHT, FINALLY, LOOP, BOXED, SPREAD, VIRTUAL;
    static final VarHandle VALUE, ELEMENT = arrayElementVarHandle(long[].class);

    static MethodHandle find(String name, Class<?> result, Class<?>... parameters) throws ReflectiveOperationException {
        return lookup().findStatic(HandleChains.class, name, methodType(result, parameters));
    }

    static {
        try {
            MethodHandle divide = find("divide", int.class, int.class, int.class);
            MethodHandle square = find("square", int.class, int.class);
            MethodHandle swapped = permuteArguments(divide, divide.type(), 1, 0);
            MethodHandle inverse = insertArguments(swapped, 1, 1_000_000);
            MethodHandle construct = lookup().findConstructor(Box.class, methodType(void.class, int.class));
            VIRTUAL = lookup().findVirtual(Box.class, "read", methodType(int.class));
            ARITHMETIC = filterReturnValue(foldArguments(divide, square), filterReturnValue(construct, VIRTUAL));
            GUARDED = guardWithTest(find("isNegative", boolean.class, int.class), square, inverse);
            CAUGHT = catchException(inverse, ArithmeticException.class, find("recover", int.class, ArithmeticException.class, int.class));
            FINALLY = tryFinally(inverse, find("cleanUp", int.class, Throwable.class, int.class));
            LOOP = countedLoop(identity(int.class), identity(int.class), find("accumulate", int.class, int.class, int.class, int.class));
            BOXED = square.asType(methodType(Object.class, Object.class));
            SPREAD = find("sum", int.class, int[].class).asCollector(int[].class, 3).asSpreader(Object[].class, 3);
            VALUE = lookup().findVarHandle(Box.class, "value", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long call(int chain, int x, Object boxed, Box box) throws Throwable {
        return switch (chain) {
            case 0 -> (int) ARITHMETIC.invokeExact(x);
            case 1 -> (int) GUARDED.invokeExact(x);
            case 2 -> (int) CAUGHT.invokeExact(x);
            case 3 -> (int) FINALLY.invokeExact(x);
            case 4 -> (int) LOOP.invokeExact(x % 9);
            case 5 -> (Integer) (Object) BOXED.invokeExact(boxed);
            case 6 -> (long) SPREAD.invoke(x > 0 ? new Object[] {x, boxed, 3} : new Object[2]);
            case 7 -> (int) VIRTUAL.invokeExact(box);
            case 8 -> (int) VALUE.getAndAdd(box, x) + (int) VALUE.getVolatile(box);
            case 9 -> (long) ELEMENT.getAndSet(new long[] {4, 5}, x > 0 ? 1 : x + 2, 6L);
            default -> x == 0 ? (long) GUARDED.invokeExact(x) : 0;
        };
    }

    static String outcome(int chain, int x, Object boxed, Box box) {
        try {
            return Long.toString(call(chain, x, boxed, box));
        } catch (Throwable e) {
            StringBuilder text = new StringBuilder(e.getClass().getSimpleName());
            for (StackTraceElement frame : e.getStackTrace()) {
                if (frame.getModuleName() == null) text.append(' ').append(frame.getMethodName()).append(':').append(frame.getLineNumber());
            }
            return text.toString();
        }
    }

    static final int CHAINS = 11;
    static long checksum;

    public static void main(String[] args) {
        Hot.warm(i -> {
            for (int chain = 0; chain < CHAINS; chain++) checksum = checksum * 31 + outcome(chain, i + 1, i, new Box(i)).hashCode();
        });
        Hot.show("warm-up", checksum);
        for (int chain = 0; chain < CHAINS; chain++) {
            Hot.show(chain + " other path", outcome(chain, -5, (short) 4, new Negated(3)));
            Hot.show(chain + " zero and null", outcome(chain, 0, null, null));
            Hot.show(chain + " wrong class", outcome(chain, 2, "text", new Box(1)));
        }
        Hot.show("cleanups", cleanups);
    }
}
