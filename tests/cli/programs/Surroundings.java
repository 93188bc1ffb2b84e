import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.*;

/** Prints what a start-up cache could get wrong by remembering an earlier run. */
public class Surroundings {
    static int initialisations;
    static { initialisations++; }

    static class Late {}

    public static void main(String[] args) throws Exception {
        if (List.of(args).equals(List.of("seeds"))) {
            System.out.println(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
            System.out.println(new Random().nextLong());
            return;
        }
        System.out.println(List.of(args) + " " + initialisations + " " + System.getenv("GREETING") + " é");
        for (String name : new String[] {"mine", "user.dir", "user.name", "user.home", "java.io.tmpdir", "java.class.path",
                "sun.java.command", "sun.jnu.encoding", "jdk.module.addopens.0"}) {
            System.out.println(name + "=" + System.getProperty(name));
        }
        System.out.println(new File("x").getAbsolutePath() + " " + Path.of("x").toAbsolutePath());
        System.out.println(Charset.defaultCharset() + " " + Locale.getDefault() + " " + TimeZone.getDefault().getID());
        System.out.println(Runtime.getRuntime().availableProcessors() + " " + (Runtime.getRuntime().maxMemory() < 100 << 20));
        var loading = java.lang.management.ManagementFactory.getClassLoadingMXBean();
        long loaded = loading.getTotalLoadedClassCount();
        new Late();
        System.out.println(loading.getTotalLoadedClassCount() > loaded);
        String built = new StringBuilder("interned ").append("first").toString();
        System.out.println((built.intern() == built) + " " + (built == "interned first") + " " + (System.console() != null));
        System.out.println(Integer.valueOf(500) == Integer.valueOf(500));
        System.out.println(String.class.getModule().isOpen("java.lang", Surroundings.class.getModule()));
        System.out.println(Surroundings.class.getProtectionDomain().getCodeSource().getLocation());
        System.out.println(Surroundings.class.desiredAssertionStatus() + " " + Thread.currentThread() + " " + Thread.activeCount());
    }
}
