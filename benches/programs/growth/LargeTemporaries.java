// @options -Xmx3g
/** Buffers of 2 MB that die at once. */
public class LargeTemporaries {
    static volatile byte[] last;

    public static void main(String[] args) {
        for (int i = 0; i < 10_000; i++) {
            byte[] buffer = new byte[2_000_000];
            for (int at = 0; at < buffer.length; at += 4096) buffer[at] = (byte) i;
            last = buffer;
        }
        System.out.println(last[0]);
    }
}
