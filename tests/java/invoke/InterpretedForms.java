// Lambda forms that the JDK interprets call invokeBasic and linkTo* through method handles, with its assertions on.
// @options -esa -Djava.lang.invoke.MethodHandle.COMPILE_THRESHOLD=1000000
// @rvm-options -Drvm.invoke.shortcuts=false
// @modes default
import java.lang.invoke.*;

public class InterpretedForms {
    public static void main(String[] args) throws Throwable {
        var concat = MethodHandles.lookup().findVirtual(String.class, "concat", MethodType.methodType(String.class, String.class));
        var isEmpty = MethodHandles.lookup().findVirtual(CharSequence.class, "isEmpty", MethodType.methodType(boolean.class));
        var chosen = MethodHandles.guardWithTest(isEmpty.asType(MethodType.methodType(boolean.class, String.class)),
            MethodHandles.identity(String.class), MethodHandles.insertArguments(concat, 1, "!"));
        System.out.println((String) chosen.invokeExact("") + "|" + chosen.invokeWithArguments("a") + 1L + 2.5);
    }
}
