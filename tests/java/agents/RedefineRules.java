// @options -Djdk.attach.allowAttachSelf=true
// @jdks 17..
// @modes cached
import java.lang.annotation.*;
import java.lang.instrument.*;
import java.lang.reflect.Method;
import java.util.*;

/** What a redefinition may not do, and what reflection and stack traces show after one. */
public class RedefineRules {
    static void attempt(String what, ClassDefinition... definitions) throws Exception {
        try {
            Agents.get().redefineClasses(definitions);
            System.out.println(what + ": done");
        } catch (UnsupportedOperationException | NoClassDefFoundError e) {
            System.out.println(what + ": " + e);
        } catch (LinkageError | UnmodifiableClassException e) {
            System.out.println(what + ": " + e.getClass());
        }
    }

    static ClassDefinition rule(String twin) throws Exception {
        return new ClassDefinition(Rule0.class, Agents.disguised(twin, Rule0.class));
    }

    static void refusals() throws Exception {
        for (int twin = 1; twin <= 7; twin++) attempt("Rule" + twin, rule("Rule" + twin));
        byte[] file = Agents.file("Rule0"), future = file.clone();
        future[7] = 120;
        attempt("name", new ClassDefinition(Rule0.class, Agents.file("Rule1")));
        attempt("truncated", new ClassDefinition(Rule0.class, Arrays.copyOf(file, 40)));
        attempt("version", new ClassDefinition(Rule0.class, future));
        attempt("code", new ClassDefinition(Rule0.class, Agents.replace(file, "\u0010\u002a\u00ac", "\u0010\u002a\u00b0")));
        attempt("array", new ClassDefinition(int[].class, file));
        Runnable lambda = () -> {};
        for (Class<?> type : List.of(int.class, String[].class, lambda.getClass(), String.class))
            System.out.println(Agents.get().isModifiableClass(type));
        attempt("all or none", new ClassDefinition(ShownA.class, Agents.disguised("ShownB", ShownA.class)), rule("Rule1"));
    }

    static String annotations(Method method) {
        return Arrays.toString(method.getAnnotations()) + Arrays.deepToString(method.getParameterAnnotations())
            + method.getAnnotatedReturnType() + Arrays.toString(method.getExceptionTypes());
    }

    public static void main(String[] args) throws Exception {
        refusals();
        Method early = ShownA.class.getDeclaredMethod("where", int.class);
        System.out.println(ShownA.where(0) + " " + ShownA.class.getAnnotation(Note.class));
        Agents.redefine(ShownA.class, "ShownB");
        Method middle = ShownA.class.getDeclaredMethod("where", int.class);
        System.out.println(ShownA.where(0) + " " + ShownA.class.getAnnotation(Note.class));
        System.out.println(ShownA.class.getDeclaredField("field").getAnnotation(Note.class));
        Agents.redefine(ShownA.class, "ShownA");
        System.gc();
        System.out.println(annotations(early) + "\n" + annotations(middle) + "\n" + middle.invoke(null, 0));

        Agents.redefine(LazyA.class, "LazyB");
        System.out.println(LazyA.class.getDeclaredField("CONSTANT").get(null) + " " + LazyA.computed);
    }
}

class Rule0 { int field; int method() { return 42; } }
class Rule1 { int field; int method() { return 42; } void added() {} }
class Rule2 { int field; }
class Rule3 { long field; int method() { return 42; } }
class Rule4 implements Cloneable { int field; int method() { return 42; } }
final class Rule5 { int field; int method() { return 42; } }
class Rule6 { int field; synchronized int method() { return 42; } }
class Rule7 { int field; int method() { return 42; } class Nested {} }

@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD, ElementType.FIELD, ElementType.PARAMETER, ElementType.TYPE_USE})
@interface Note {
    String[] value();
}

@Note("first")
class ShownA {
    int field;

    @Note("method")
    static String where(int x) {
        return "line " + new Throwable().getStackTrace()[0].getLineNumber();
    }
}

@Note({"second", "third"})
class ShownB {
    @Note("field") int field;

    @Deprecated(since = "1", forRemoval = true)
    static @Note("result") String where(@Note("parameter") int x) throws IllegalStateException {
        StackWalker.StackFrame frame = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(java.util.stream.Stream::findFirst).get();
        return frame + " " + (frame.getDeclaringClass() == ShownB.class) + " " + java.lang.invoke.MethodHandles.lookup();
    }
}

class LazyA { static final String CONSTANT = "old"; static int computed = "old".length(); }
class LazyB { static final String CONSTANT = "new"; static int computed = "newer".length(); }
