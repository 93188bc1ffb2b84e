// Caller-sensitive methods and access control see a method that was inlined, and not the one that it was inlined into.
// @jdks ..21
// @options -Djava.security.manager=allow
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised \] optimised InlinedCallers\.ask\(
// @expect optimised \] optimised InlinedCallers\.isGranted\(
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.security.*;
import java.util.*;
import java.util.function.Supplier;

@SuppressWarnings("removal")
public class InlinedCallers {
    static final Permission SECRET = new RuntimePermission("secret");

    public interface Guest {
        Class<?> lookupClass();
        Class<?> findItself() throws ClassNotFoundException;
        Object read(Field field) throws IllegalAccessException;
        boolean call(Supplier<Boolean> action);
        boolean callPrivileged(PrivilegedAction<Boolean> action);
    }

    /** Defined a second time, by another loader and in a domain with no permissions. */
    public static class Untrusted implements Guest {
        public Class<?> lookupClass() { return MethodHandles.lookup().lookupClass(); }
        public Class<?> findItself() throws ClassNotFoundException { return Class.forName("InlinedCallers$Untrusted"); }
        public Object read(Field field) throws IllegalAccessException { return field.get(null); }
        public boolean call(Supplier<Boolean> action) { return action.get(); }
        public boolean callPrivileged(PrivilegedAction<Boolean> action) { return AccessController.doPrivileged(action); }
    }

    static int packagePrivate = 7;

    static boolean isGranted() {
        try {
            AccessController.checkPermission(SECRET);
            return true;
        } catch (AccessControlException denied) {
            return false;
        }
    }

    static boolean isGrantedWithPrivilege(AccessControlContext context) {
        return AccessController.doPrivileged((PrivilegedAction<Boolean>) InlinedCallers::isGranted, context);
    }

    static String ask(int question, Guest guest, Field field, AccessControlContext restricted) {
        try {
            return switch (question) {
                case 0 -> "lookup is the guest's " + (guest.lookupClass() == guest.getClass());
                case 1 -> "forName uses the guest's loader " + (guest.findItself() == guest.getClass());
                case 2 -> "guest reads " + guest.read(field);
                case 3 -> "host reads " + field.get(null);
                case 4 -> "host alone " + isGranted();
                case 5 -> "through the guest " + guest.call(InlinedCallers::isGranted);
                case 6 -> "privileged above the guest " + guest.call(() -> isGrantedWithPrivilege(null));
                case 7 -> "the guest's own privilege " + guest.callPrivileged(InlinedCallers::isGranted);
                default -> "privileged in the guest's context " + isGrantedWithPrivilege(restricted);
            };
        } catch (ReflectiveOperationException e) {
            return question + " throws " + e.getClass().getSimpleName();
        }
    }

    public static void main(String[] args) throws Exception {
        ProtectionDomain nothing = new ProtectionDomain(null, new Permissions());
        Guest guest = (Guest) new Hot.CopyLoader().copy("InlinedCallers$Untrusted", nothing).getConstructor().newInstance();
        Field field = InlinedCallers.class.getDeclaredField("packagePrivate");
        AccessControlContext restricted = new AccessControlContext(new ProtectionDomain[] {nothing});
        Policy.setPolicy(new Policy() {
            @Override public boolean implies(ProtectionDomain domain, Permission permission) { return domain != nothing; }
        });
        System.setSecurityManager(new SecurityManager());
        Map<String, Integer> counts = new TreeMap<>();
        Hot.warm(i -> counts.merge(ask(i % 9, guest, field, restricted), 1, Integer::sum));
        counts.forEach(Hot::show);
    }
}
