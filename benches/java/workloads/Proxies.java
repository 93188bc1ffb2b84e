// Calls through two layers of dynamic proxy, each forwarding by reflection.
import java.lang.reflect.Proxy;

public final class Proxies {
    public interface Service {
        long price(int item, long quantity);
    }

    static Service wrap(Service target) {
        return (Service) Proxy.newProxyInstance(Service.class.getClassLoader(), new Class<?>[] {Service.class},
                (proxy, method, arguments) -> method.invoke(target, arguments));
    }

    public static void main(String[] args) {
        int calls = 300_000 * Harness.size(args);
        Harness.run(args, () -> {
            Service service = wrap(wrap((item, quantity) -> item * quantity));
            long checksum = 0;
            for (int i = 0; i < calls; i++) checksum = Harness.mix(checksum, service.price(i, checksum & 7));
            return checksum;
        });
    }
}
