// Finished threads leave nothing behind: stacks, allocation buffers or monitors.
// @options -Xmx64m
// @arguments 8000
// @long-arguments 100000
// @expect all ^memory flat
public class ManyThreads {
    static final ThreadLocal<int[]> SCRATCH = ThreadLocal.withInitial(() -> new int[500]);
    static long sum;

    public static void main(String[] args) throws Exception {
        Footprint.watch(Integer.parseInt(args[0]), index -> {
            Thread thread = new Thread(() -> sum += SCRATCH.get().length + index);
            thread.start();
            thread.join();
        });
        System.out.println(sum + " " + Thread.activeCount());
    }
}
