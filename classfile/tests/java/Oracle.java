// Prints a line for each of DIRECTORY/0.class, 1.class and so on: its number, how far it gets, and then the error or
// the results of its public static method run(int), if it has one.
import java.lang.reflect.*;
import java.nio.file.*;

public class Oracle extends ClassLoader {
    static String judge(byte[] bytes) throws Exception {
        Oracle loader = new Oracle();
        String verdict = "undefinable ";
        try {
            Class<?> loaded = loader.defineClass(null, bytes, 0, bytes.length);
            verdict = "unlinkable ";
            Class.forName(loaded.getName(), true, loader);
            return "accepted " + results(loaded);
        } catch (LinkageError e) {
            return verdict + e.toString().replace('\n', ' ');
        }
    }

    static String results(Class<?> loaded) throws Exception {
        StringBuilder results = new StringBuilder();
        try {
            Method run = loaded.getMethod("run", int.class);
            for (int input = 1; input < 9; input++) {
                try {
                    results.append(run.invoke(null, input * 0x9E3779B9)).append(' ');
                } catch (InvocationTargetException e) {
                    results.append(e.getCause().getClass()).append(e.getCause().getStackTrace()[0]).append(' ');
                }
            }
        } catch (NoSuchMethodException | NoClassDefFoundError e) {
            return "";
        }
        return results.toString();
    }

    public static void main(String[] args) throws Exception {
        Path path;
        for (int number = 0; Files.exists(path = Path.of(args[0], number + ".class")); number++) {
            System.out.println(number + " " + judge(Files.readAllBytes(path)));
        }
    }
}
