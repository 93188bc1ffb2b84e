// @jdks 25..
// @options --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** A critical function works on arrays in the heap, while another thread keeps the collector moving them. */
public class CriticalCalls {
    static { System.loadLibrary("foreign"); }

    static final MethodHandle ADD_INTO = find("add_into",
        FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS),
        Linker.Option.critical(true));
    static volatile Object garbage;
    static volatile boolean done;

    static MethodHandle find(String name, FunctionDescriptor type, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), type, options);
    }

    public static void main(String[] arguments) throws Throwable {
        Thread allocator = Thread.ofPlatform().start(() -> { while (!done) garbage = new byte[4096]; });
        MemorySegment outside = Arena.ofAuto().allocateFrom(JAVA_INT, 10, 20, 30);
        int[] totals = new int[5];
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            MemorySegment from = i % 3 == 0 ? outside : MemorySegment.ofArray(new int[] {-1, i, 2 * i, 3 * i}).asSlice(4);
            sum += (long) ADD_INTO.invokeExact(from, 1, 2, 3, 4, 5, 6, 3, MemorySegment.ofArray(totals).asSlice(4));
        }
        done = true;
        allocator.join();
        System.out.println(sum + " " + Arrays.toString(totals));

        int[] state = new int[2];
        var failing = find("fail_with", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.critical(true), Linker.Option.captureCallState("errno"));
        System.out.println(failing.invoke(MemorySegment.ofArray(state).asSlice(4), 7) + " " + Arrays.toString(state));
    }
}
