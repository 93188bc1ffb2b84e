// Checksums and digests, fed in pieces from arrays and direct buffers.
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;

public class Sums {
    static void vector(String name, String ofAbc) throws Exception {
        byte[] digest = MessageDigest.getInstance(name).digest(new byte[] {97, 98, 99});
        if (!HexFormat.of().formatHex(digest).equals(ofAbc)) throw new AssertionError(name);
    }

    public static void main(String[] args) throws Exception {
        byte[] data = new byte[20_000];
        new Random(3).nextBytes(data);
        Arrays.fill(data, 10_000, 20_000, (byte) -1);
        ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
        int[] lengths = {0, 1, 7, 55, 56, 63, 64, 65, 127, 128, 129, 1000, 5553, 19_997};
        for (Checksum sum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            for (int length : lengths) {
                sum.update(data, 3, length);
                sum.update(length - 200);
                sum.update(direct.clear().position(1).limit(1 + length));
                System.out.println(Long.toHexString(sum.getValue()));
            }
        }
        // The examples of FIPS 180-4 and FIPS 202.
        vector("SHA-256", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
        vector("SHA3-256", "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532");
        for (String name : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA-512/256", "SHA3-224", "SHA3-512", "MD2")) {
            var digest = MessageDigest.getInstance(name);
            for (int length : lengths) {
                digest.update(data, 3, length);
                var copy = (MessageDigest) digest.clone();
                System.out.println(name + " " + HexFormat.of().formatHex(copy.digest()));
            }
        }
    }
}
