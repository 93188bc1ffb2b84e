import java.util.Map;
import java.util.TreeMap;

/** Starts the `java` of its own home, with variables that a shell would drop, and lets it describe itself. */
public class Fork {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            System.out.println(System.getProperty("java.vm.name"));
            System.out.println(new TreeMap<>(System.getenv()) + " " + String.join("|", args));
            return;
        }
        String java = System.getProperty("java.home") + "/bin/java";
        ProcessBuilder fork = new ProcessBuilder(java, "-cp", "out", "Fork", "", "a b", "-Jx", "@y").inheritIO();
        fork.environment().clear();
        fork.environment().putAll(Map.of("dotted.name", "kept", "LC_ALL", "C.UTF-8"));
        System.exit(fork.start().waitFor());
    }
}
