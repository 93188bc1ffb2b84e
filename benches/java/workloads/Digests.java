// Hashes and checksums of a megabyte, whole and in short messages.
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Random;
import java.util.zip.*;

public final class Digests {
    static long digestAll(byte[] data) throws Exception {
        long checksum = 0;
        for (String algorithm : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512"}) {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            checksum = Harness.mix(checksum, ByteBuffer.wrap(digest.digest(data)).getLong());
            for (int start = 0; start < 100_000; start += 100) {
                digest.update(data, start, 100);
                checksum += digest.digest()[0];
            }
        }
        for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            sum.update(data);
            checksum = Harness.mix(checksum, sum.getValue());
        }
        return checksum;
    }

    public static void main(String[] args) {
        int rounds = Harness.size(args);
        byte[] data = new byte[1 << 20];
        new Random(Harness.seed(args)).nextBytes(data);
        Harness.run(args, () -> {
            long checksum = 0;
            for (int round = 0; round < rounds; round++) checksum = Harness.mix(checksum, digestAll(data));
            return checksum;
        });
    }
}
