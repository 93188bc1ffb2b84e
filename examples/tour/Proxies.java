import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** A class that the JDK writes while the program runs. */
public class Proxies {
    interface Greeter {
        String greet();
    }

    static class Handler implements InvocationHandler {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return method.getName();
        }
    }

    public static void main(String[] args) {
        Class<?>[] interfaces = {Greeter.class};
        Greeter greeter = (Greeter) Proxy.newProxyInstance(Greeter.class.getClassLoader(), interfaces, new Handler());
        System.out.println(greeter.greet());
    }
}
