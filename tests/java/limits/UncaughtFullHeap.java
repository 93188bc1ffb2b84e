// An OutOfMemoryError that nobody catches is reported with its trace.
// @options -Xmx16m
// @throws java.lang.OutOfMemoryError
public class UncaughtFullHeap {
    public static void main(String[] args) {
        System.out.println(new long[100 << 20].length);
    }
}
