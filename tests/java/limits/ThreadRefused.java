// A thread that the system will not create throws an error, and later threads still start.
// The stack asked for is larger than any address space, which fails as running out of threads does but spares the machine.
// @options -Xlog:disable
public class ThreadRefused {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3; i++) {
            Thread giant = new Thread(null, () -> System.out.println("ran"), "giant", 1L << 60);
            try {
                giant.start();
                giant.join();
            } catch (OutOfMemoryError e) {
                System.out.println(e.getMessage().startsWith("unable to create native thread") + " " + giant.getState());
            }
        }
        Thread ordinary = new Thread(() -> System.out.println("an ordinary thread runs"));
        ordinary.start();
        ordinary.join();
        System.out.println(Thread.activeCount());
    }
}
