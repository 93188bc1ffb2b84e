// @jdks 21..
// @options --enable-preview --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.MemoryLayout.*;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;

/** Downcalls and upcalls with each kind of argument and result, and closing a shared arena under its readers. */
public class ForeignCalls {
    static { System.loadLibrary("foreign"); }

    static final Linker LINKER = Linker.nativeLinker();
    static final FunctionDescriptor INT_TO_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
    static final MethodHandle APPLY = find("apply", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
    static final MethodHandle HALVE = find("halve", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT));
    static MemorySegment recursion;
    static Thread attached;

    static MethodHandle find(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().find(name).orElseThrow(), type, options);
    }

    static MemorySegment stub(String name, FunctionDescriptor type, Arena arena) throws Exception {
        return LINKER.upcallStub(MethodHandles.lookup().findStatic(ForeignCalls.class, name, type.toMethodType()), type, arena);
    }

    static void scalars() throws Throwable {
        System.out.println(find("negate_byte", FunctionDescriptor.of(JAVA_BYTE, JAVA_BYTE)).invoke((byte) 100));
        System.out.println((int) (char) find("next_char", FunctionDescriptor.of(JAVA_CHAR, JAVA_CHAR)).invoke('\ufff0'));
        System.out.println(find("is_negative", FunctionDescriptor.of(JAVA_BOOLEAN, JAVA_SHORT)).invoke((short) -2));
        float sum = 0;
        for (int i = 0; i < 2000; i++) sum += (float) HALVE.invokeExact((float) i);
        System.out.println(sum);
    }

    static double describe(Object... values) {
        System.out.println(Arrays.toString(values));
        return 0.125;
    }

    static void manyArguments(Arena arena) throws Throwable {
        var type = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_DOUBLE, JAVA_SHORT, JAVA_FLOAT, JAVA_INT, JAVA_DOUBLE,
            JAVA_LONG, JAVA_FLOAT, JAVA_INT, JAVA_DOUBLE, JAVA_LONG, JAVA_FLOAT, JAVA_BYTE, JAVA_DOUBLE, JAVA_INT, JAVA_FLOAT,
            JAVA_SHORT, JAVA_FLOAT, JAVA_LONG, JAVA_DOUBLE, JAVA_INT);
        System.out.println(find("weigh", type).invoke((byte) -1, 2.5, (short) -3, 4.5f, -5, 6.5, -7L << 32, 8.5f, -9, 10.5, -11L,
            12.5f, (byte) -13, 14.5, -15, 16.5f, (short) -17, 18.5f, -19L, 20.5, -21));
        var describe = MethodHandles.lookup().findStatic(ForeignCalls.class, "describe", MethodType.methodType(double.class, Object[].class));
        var stub = LINKER.upcallStub(describe.asType(type.toMethodType()), type, arena);
        System.out.println(find("call_with_many", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS)).invoke(stub));

        var variadic = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT);
        var arguments = new ArrayList<Object>(List.of(10));
        for (long i = 0; i < 10; i++) {
            variadic = variadic.appendArgumentLayouts(JAVA_LONG, JAVA_DOUBLE);
            arguments.addAll(List.of(i, i / 4.0));
        }
        System.out.println(find("sum_pairs", variadic, Linker.Option.firstVariadicArg(1)).invokeWithArguments(arguments));
    }

    static MemorySegment same(MemorySegment value) {
        return value;
    }

    static String fields(StructLayout layout, Object struct) {
        var text = new StringJoiner(" ");
        long offset = 0;
        for (var member : layout.memberLayouts()) {
            var bytes = ((MemorySegment) struct).asSlice(offset, member.byteSize()).toArray(JAVA_BYTE);
            if (member instanceof ValueLayout) text.add(HexFormat.of().formatHex(bytes));
            offset += member.byteSize();
        }
        return text.toString();
    }

    static void struct(Arena arena, String name, MemoryLayout... members) throws Throwable {
        StructLayout layout = structLayout(members);
        MemorySegment value = arena.allocate(layout), zero = arena.allocate(layout);
        for (int i = 0; i < layout.byteSize(); i++) value.set(JAVA_BYTE, i, (byte) (i + 0x21));
        var unary = FunctionDescriptor.of(layout, layout);
        System.out.println(name + " " + fields(layout, find("turn_" + name, unary).invoke(arena, value)));
        var caller = find("call_" + name, FunctionDescriptor.of(layout, ADDRESS, layout));
        System.out.println(fields(layout, caller.invoke(arena, stub("same", unary, arena), value)));
        var fifth = find("fifth_" + name, FunctionDescriptor.of(layout, layout, layout, layout, layout, layout));
        System.out.println(fields(layout, fifth.invoke(arena, zero, zero, zero, zero, value)));
    }

    static int descend(int depth) {
        int[] kept = {depth};
        if (depth == 0) {
            System.gc();
            System.out.println(StackWalker.getInstance().<Long>walk(frames -> frames.filter(frame -> frame.getMethodName().equals("descend")).count()));
            return 0;
        }
        try {
            return (int) APPLY.invokeExact(recursion, depth - 1) + kept[0];
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static int triple(int value) {
        System.out.println("same thread " + (attached == Thread.currentThread()) + ", daemon " + Thread.currentThread().isDaemon());
        attached = Thread.currentThread();
        return 3 * value;
    }

    static int sleep(int millis) {
        java.util.concurrent.locks.LockSupport.parkNanos(millis * 1_000_000L);
        return Thread.currentThread().isVirtual() ? 10 : 20;
    }

    static void upcalls(Arena arena) throws Throwable {
        recursion = stub("descend", INT_TO_INT, arena);
        System.out.println(descend(20));
        System.out.println(find("apply_on_new_thread", FunctionDescriptor.of(JAVA_INT, ADDRESS)).invoke(stub("triple", INT_TO_INT, arena)));
        System.out.println(attached.getState());

        MemorySegment sleep = stub("sleep", INT_TO_INT, arena);
        Thread.ofVirtual().start(() -> {
            try {
                System.out.println("under C code " + (int) APPLY.invokeExact(sleep, 2));
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }).join();

        int sum = 0;
        for (int i = 0; i < 20; i++) {
            try (Arena brief = Arena.ofConfined()) {
                var constant = MethodHandles.dropArguments(MethodHandles.constant(int.class, i), 0, int.class);
                sum += (int) APPLY.invokeExact(LINKER.upcallStub(constant, INT_TO_INT, brief), 0);
            }
        }
        System.out.println(sum);
    }

    static void closedUnderReaders() throws Exception {
        Arena arena = Arena.ofShared();
        MemorySegment memory = arena.allocate(1 << 20, 8).fill((byte) 1);
        var reading = new CountDownLatch(2);
        Runnable read = () -> {
            try {
                for (int round = 0; ; round++) {
                    for (long offset = 0; offset < 4096; offset += 4) {
                        if (memory.get(JAVA_INT, offset) != 0x01010101) throw new AssertionError("read freed memory");
                    }
                    if (round == 20) reading.countDown();
                }
            } catch (IllegalStateException e) {
                System.out.println("reader stopped");
            }
        };
        var readers = List.of(Thread.ofPlatform().start(read), Thread.ofVirtual().start(read));
        reading.await();
        // JDK 21 may refuse while an access is under way.
        while (arena.scope().isAlive()) {
            try {
                arena.close();
            } catch (IllegalStateException e) {
                Thread.yield();
            }
        }
        for (Thread reader : readers) reader.join();
    }

    public static void main(String[] arguments) throws Throwable {
        scalars();
        try (Arena arena = Arena.ofShared()) {
            manyArguments(arena);
            struct(arena, "Mixed", JAVA_INT, paddingLayout(4), JAVA_DOUBLE);
            struct(arena, "Floats", JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT);
            struct(arena, "Doubles", JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE);
            struct(arena, "Longs", JAVA_LONG, JAVA_LONG);
            struct(arena, "Large", JAVA_LONG, JAVA_LONG, JAVA_LONG);
            struct(arena, "Bytes", JAVA_BYTE, JAVA_BYTE, JAVA_BYTE);
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            var failing = find("fail_with", INT_TO_INT, Linker.Option.captureCallState("errno"));
            System.out.println(failing.invoke(state, 42) + " errno " + state.get(JAVA_INT, 0));
            upcalls(arena);
        }
        closedUnderReaders();
    }
}
