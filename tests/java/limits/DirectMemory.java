// Direct buffers are refused past their limit, and dropped ones are freed to make room.
// @options -XX:MaxDirectMemorySize=8m
import java.nio.ByteBuffer;
import java.util.*;

public class DirectMemory {
    public static void main(String[] args) {
        List<ByteBuffer> held = new ArrayList<>();
        try {
            while (held.size() < 100) held.add(ByteBuffer.allocateDirect(1 << 20));
        } catch (OutOfMemoryError e) {
            System.out.println(held.size() + " buffers, then: " + e.getMessage());
        }
        held.clear();
        long total = 0;
        for (int i = 0; i < 50; i++) total += ByteBuffer.allocateDirect(1 << 20).put(7, (byte) i).get(7);
        System.out.println(total);
    }
}
