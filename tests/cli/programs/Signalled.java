// Has the signals named by its arguments sent to it, or faults in C.
public class Signalled {
    static native void fault();

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        synchronized (args) {
            for (String signal : args) {
                if (signal.equals("fault")) {
                    System.loadLibrary("fault");
                    fault();
                }
                new ProcessBuilder("sh", "-c", "kill -" + signal + " " + ProcessHandle.current().pid()).start().waitFor();
            }
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
