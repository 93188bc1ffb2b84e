// Text written and read by lines, small reads through a channel, and many small files.
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;

public final class FileIo {
    static long text(Path file, int lines) throws IOException {
        try (Writer writer = Files.newBufferedWriter(file)) {
            for (int i = 0; i < lines; i++) writer.write("line " + i + " of a plain text file\n");
        }
        long checksum = 0;
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            for (String line; (line = reader.readLine()) != null; ) checksum += line.length();
        }
        try (FileChannel channel = FileChannel.open(file)) {
            for (ByteBuffer buffer = ByteBuffer.allocate(512); channel.read(buffer.clear()) > 0; ) checksum += buffer.get(0);
        }
        Files.delete(file);
        return checksum;
    }

    static long smallFile(File file, int length) throws IOException {
        try (OutputStream out = new FileOutputStream(file)) { out.write(new byte[length]); }
        try (InputStream in = new FileInputStream(file)) {
            return in.readAllBytes().length + file.length();
        } finally {
            file.delete();
        }
    }

    public static void main(String[] args) throws IOException {
        int size = Harness.size(args);
        Path folder = Files.createTempDirectory("file-io");
        Harness.run(args, () -> {
            long checksum = text(folder.resolve("text"), 100_000 * size);
            for (int i = 0; i < 200 * size; i++) checksum += smallFile(folder.resolve("small" + i).toFile(), i % 4096);
            return checksum;
        });
        Files.delete(folder);
    }
}
