import java.security.*;
import java.util.*;

/** A security manager sees the protection domains on the stack, down to the newest doPrivileged. */
// @jdks ..25
// @options -Djava.security.manager=allow
@SuppressWarnings("removal")
public class SecurityChecks {
    static final Permission SECRET = new RuntimePermission("secret");

    /** Defined a second time, in a domain with no permissions. */
    public static class Untrusted implements java.util.function.Consumer<Runnable> {
        @Override public void accept(Runnable action) { action.run(); }
    }

    static class Manager extends SecurityManager {
        List<String> context() { return Arrays.stream(getClassContext()).map(Class::getName).toList(); }
    }

    static void check(String label) {
        try {
            AccessController.checkPermission(SECRET);
            System.out.println(label + ": granted");
        } catch (AccessControlException denied) {
            System.out.println(label + ": " + denied.getMessage());
        }
    }

    static void privileged(String label, AccessControlContext context) {
        AccessController.doPrivileged((PrivilegedAction<Void>) () -> { check(label); return null; }, context);
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Exception {
        byte[] bytes = SecurityChecks.class.getResourceAsStream("SecurityChecks$Untrusted.class").readAllBytes();
        ProtectionDomain nothing = new ProtectionDomain(null, new Permissions());
        var untrusted = (java.util.function.Consumer<Runnable>) new ClassLoader() {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length, nothing); }
        }.define().getConstructor().newInstance();
        Policy.setPolicy(new Policy() {
            @Override public boolean implies(ProtectionDomain domain, Permission permission) { return true; }
        });
        Manager manager = new Manager();
        System.setSecurityManager(manager);

        AccessControlContext restricted = new AccessControlContext(new ProtectionDomain[] {nothing});
        for (int round = 0; round < 3; round++) {
            check("trusted");
            untrusted.accept(() -> check("called by untrusted"));
            untrusted.accept(() -> privileged("privileged", null));
            privileged("privileged in a restricted context", restricted);
        }
        Thread[] child = new Thread[1];
        untrusted.accept(() -> child[0] = new Thread(() -> check("inherited")));
        child[0].start();
        child[0].join();
        System.out.println(Manager.class.getDeclaredMethod("context").invoke(manager));
    }
}
