// @jdks 21..
// @options --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED -esa
// @modes default threshold1 stressed optimised
import java.util.*;
import java.util.function.IntConsumer;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** The JDK's internal continuations, which libraries of generators use directly. */
public class Continuations {
    static final ContinuationScope OUTER = new ContinuationScope("outer"), INNER = new ContinuationScope("inner");
    static int yielded;

    static void visit(int low, int high, IntConsumer action) {
        if (low >= high) return;
        int middle = (low + high) >>> 1;
        visit(low, middle, action);
        action.accept(middle);
        visit(middle + 1, high, action);
    }

    static void generator() {
        var tree = new Continuation(OUTER, () -> visit(0, 3000, value -> {
            yielded = value;
            Continuation.yield(OUTER);
        }));
        long hash = 0;
        for (tree.run(); !tree.isDone(); tree.run()) hash = hash * 31 + yielded;
        System.out.println(hash);
    }

    static List<String> names(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName).filter(name -> !name.startsWith("lambda")).toList();
    }

    static void inner() {
        Continuation.yield(INNER);
        System.out.println(names(new Throwable().getStackTrace()));
        System.out.println(StackWalker.getInstance().<Long>walk(frames -> frames.count()));
        Continuation.yield(OUTER);
        throw new IllegalStateException("out of both");
    }

    static void outer() {
        var inner = new Continuation(INNER, Continuations::inner);
        inner.run();
        System.out.println(names(inner.getStackTrace()));
        inner.run();
    }

    static void nested() throws InterruptedException {
        var outer = new Continuation(OUTER, Continuations::outer);
        outer.run();
        System.out.println(names(outer.getStackTrace()));
        Thread.ofPlatform().start(() -> {
            try {
                outer.run();
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage() + " " + outer.isDone());
            }
        }).join();
    }

    static void attempt(String where) {
        try {
            System.out.println(where + " " + Continuation.yield(OUTER));
        } catch (IllegalStateException e) {
            System.out.println(where + " " + e.getMessage());
        }
    }

    static class Initialised {
        static { attempt("initialiser"); }
    }

    static void pinning() {
        var continuation = new Continuation(OUTER, () -> {
            Continuation.pin();
            System.out.println(Continuation.isPinned(OUTER));
            attempt("critical section");
            Continuation.unpin();
            new Initialised();
            synchronized (Continuations.class) {
                attempt("monitor");
            }
        });
        while (!continuation.isDone()) continuation.run();
    }

    public static void main(String[] arguments) throws Exception {
        generator();
        nested();
        pinning();
    }
}
