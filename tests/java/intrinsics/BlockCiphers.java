// Block ciphers in each mode: published vectors, then every length and alignment, in pieces, in place and in buffers.
import java.nio.ByteBuffer;
import java.security.spec.AlgorithmParameterSpec;
import java.util.*;
import java.util.zip.CRC32;
import javax.crypto.*;
import javax.crypto.spec.*;

public class BlockCiphers {
    static final HexFormat HEX = HexFormat.of();
    static final Random RANDOM = new Random(5);
    static final byte[] DATA = random(70_100);
    static final CRC32 SUM = new CRC32();

    static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static Cipher cipher(String name, int direction, byte[] key, byte[] iv) throws Exception {
        AlgorithmParameterSpec parameters =
            name.contains("ECB") ? null : name.contains("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv);
        Cipher cipher = Cipher.getInstance(name);
        cipher.init(direction, new SecretKeySpec(key, name.substring(0, name.indexOf('/'))), parameters);
        return cipher;
    }

    static void same(byte[] expected, byte[] actual, String what) {
        if (!Arrays.equals(expected, actual)) throw new AssertionError(what + " of " + expected.length + " bytes");
    }

    static void vector(String mode, String key, String iv, String plain, String secret) throws Exception {
        String name = "AES/" + mode + "/NoPadding";
        byte[] keyBytes = HEX.parseHex(key), ivBytes = HEX.parseHex(iv);
        same(HEX.parseHex(secret), cipher(name, Cipher.ENCRYPT_MODE, keyBytes, ivBytes).doFinal(HEX.parseHex(plain)), name);
        same(HEX.parseHex(plain), cipher(name, Cipher.DECRYPT_MODE, keyBytes, ivBytes).doFinal(HEX.parseHex(secret)), name);
    }

    static void publishedVectors() throws Exception {
        // FIPS 197, appendix C.
        String key = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f", plain = "00112233445566778899aabbccddeeff";
        vector("ECB", key.substring(0, 32), "", plain, "69c4e0d86a7b0430d8cdb78070b4c55a");
        vector("ECB", key.substring(0, 48), "", plain, "dda97ca4864cdfe06eaf70a0ec0d7191");
        vector("ECB", key, "", plain, "8ea2b7ca516745bfeafc49904b496089");
        // NIST SP 800-38A, F.2.1 and F.5.1.
        key = "2b7e151628aed2a6abf7158809cf4f3c";
        plain = "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51";
        vector("CBC", key, "000102030405060708090a0b0c0d0e0f", plain, "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2");
        vector("CTR", key, "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff", plain, "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff");
        // The GCM specification's test cases 1, 2 and 14.
        String zeros = "00".repeat(16), nonce = "00".repeat(12);
        vector("GCM", zeros, nonce, "", "58e2fccefa7e3061367f1d57a4e7455a");
        vector("GCM", zeros, nonce, zeros, "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf");
        vector("GCM", zeros + zeros, nonce, zeros, "cea7403d4d606b6e074ec5d3baf39d18d0d1c8a799996bf0265b98b5d48ab919");
    }

    /** Encrypts between odd offsets, and decrypts in one of three other ways. */
    static void roundTrip(String name, byte[] key, byte[] iv, int length) throws Exception {
        int from = RANDOM.nextInt(16), to = RANDOM.nextInt(16);
        byte[] plain = Arrays.copyOfRange(DATA, from, from + length), out = new byte[length + 64];
        int size = cipher(name, Cipher.ENCRYPT_MODE, key, iv).doFinal(DATA, from, length, out, to);
        SUM.update(out);

        Cipher back = cipher(name, Cipher.DECRYPT_MODE, key, iv);
        byte[] restored = new byte[size + 16];
        switch (RANDOM.nextInt(3)) {
            case 0 -> {
                int read = 0, written = 0;
                while (read < size) {
                    int piece = Math.min(size - read, RANDOM.nextInt(40 + length / 4));
                    written += back.update(out, to + read, piece, restored, written);
                    read += piece;
                }
                back.doFinal(restored, written);
            }
            case 1 -> {
                back.doFinal(out, to, size, out, from);
                System.arraycopy(out, from, restored, 0, length);
            }
            default -> {
                ByteBuffer source = ByteBuffer.allocateDirect(size).put(out, to, size).flip(), target = ByteBuffer.allocateDirect(size);
                back.doFinal(source, target);
                target.get(0, restored, 0, length);
            }
        }
        same(plain, Arrays.copyOf(restored, length), name);
    }

    static void everyLength(String name, int keySize, int block, int limit) throws Exception {
        // More keys than a thread keeps expanded, of which some are prefixes of others.
        byte[][] keys = new byte[6][];
        Arrays.setAll(keys, i -> i < 3 && block == 16 ? Arrays.copyOf(Arrays.copyOf(DATA, 16), 16 + 8 * i) : random(keySize));
        for (int length = 0; length <= limit; length += length < 150 ? 1 : 37) {
            byte[] iv = random(name.contains("GCM") ? 12 + length % 2 * 9 : block);
            // The counter carries into each byte, and wraps.
            if (name.contains("CTR")) Arrays.fill(iv, length % block, block, (byte) -1);
            if (!name.contains("CTS") || length >= block) roundTrip(name, keys[RANDOM.nextInt(keys.length)], iv, length);
        }
        if (block == 16) roundTrip(name, keys[5], random(block), 70_001);
        System.out.println(name + " " + SUM.getValue());
    }

    public static void main(String[] args) throws Exception {
        publishedVectors();
        for (String mode : List.of("ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "CTS/NoPadding", "CFB/NoPadding")) {
            everyLength("AES/" + mode, 32, 16, 2200);
            everyLength("DESede/" + mode, 24, 8, 600);
        }
        everyLength("AES/GCM/NoPadding", 16, 16, 2200);
        for (String name : List.of("DES", "Blowfish", "RC2")) {
            roundTrip(name + "/CBC/PKCS5Padding", random(8), random(8), 1100);
        }
        System.out.println(SUM.getValue());

        byte[] key = random(16), nonce = random(12);
        Cipher gcm = cipher("AES/GCM/NoPadding", Cipher.ENCRYPT_MODE, key, nonce);
        gcm.updateAAD(DATA, 1, 77);
        byte[] sealed = gcm.doFinal(DATA, 0, 20);
        System.out.println(HEX.formatHex(sealed));
        try {
            cipher("AES/GCM/NoPadding", Cipher.DECRYPT_MODE, key, nonce).doFinal(sealed);
        } catch (AEADBadTagException e) {
            System.out.println(e);
        }
    }
}
