// Touching a mapped file past its new end throws InternalError, in one access or in bulk, and the program goes on.
import java.io.File;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;

public class TruncatedMapping {
    static void attempt(String label, Runnable access) {
        try {
            access.run();
            // The error is asynchronous: HotSpot delivers it on a return from the VM.
            for (int i = 0; i < 100; i++) Thread.sleep(1);
            System.out.println(label + ": no error");
        } catch (InternalError | InterruptedException e) {
            System.out.println(label + ": " + e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        File path = File.createTempFile("mapped", null);
        path.deleteOnExit();
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20);
            buffer.put(0, (byte) 7);
            file.setLength(1);
            attempt("read", () -> buffer.getInt(1 << 19));
            attempt("write", () -> buffer.putLong(1 << 19, 1));
            attempt("bulk read", () -> buffer.get(1 << 19, new byte[1000]));
            System.out.println(buffer.get(0));
        }
    }
}
