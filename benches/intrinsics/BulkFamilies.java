import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The families that work through an input, which has `size` elements. */
class BulkFamilies {
    static int size;
    static Object escaped;
    static long nonce;

    static void timeAll(int elements) throws Throwable {
        size = elements;
        strings("Latin-1", 'z');
        strings("UTF-16", '\u20ac');
        charsets();
        arrays();
        digests();
        ciphers();
        bigIntegers();
    }

    static void time(String family, Survey.Operation operation) throws Throwable {
        Survey.time(family + " [" + size + "]", operation);
    }

    static long keep(Object object) {
        escaped = object;
        return 1;
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    /** Two equal strings of letters, which have `last` at the end and nowhere else. */
    static String[] texts(char last) {
        StringBuilder text = new StringBuilder();
        new Random(size).ints(size - 1, 'a', 'z').forEach(letter -> text.append((char) letter));
        return new String[] {text.append(last).toString(), text.toString()};
    }

    static void strings(String coding, char last) throws Throwable {
        String[] texts = texts(last), others = texts('y');
        String end = texts[0].substring(size - 4), letters = texts[0].substring(size - 5, size - 1);
        char[] chars = texts[0].toCharArray();
        time(coding + " equals", i -> texts[i & 1].equals(texts[~i & 1]) ? 1 : 0);
        time(coding + " compareTo", i -> texts[i & 1].compareTo(texts[~i & 1]));
        time(coding + " compareTo Latin-1", i -> texts[i & 1].compareTo(others[0]));
        time(coding + " indexOf(char)", i -> texts[i & 1].indexOf(last));
        time(coding + " indexOf(String)", i -> texts[i & 1].indexOf(end));
        time(coding + " indexOf(Latin-1 String)", i -> texts[i & 1].indexOf(letters));
        time(coding + " new String(char[])", i -> keep(new String(chars)));
        time(coding + " getChars", i -> {
            texts[i & 1].getChars(0, chars.length, chars, 0);
            return chars[0];
        });
    }

    static void charsets() throws Throwable {
        String[] texts = texts('z');
        byte[] ascii = texts[0].getBytes(UTF_8), binary = bytes(size), encoded = Base64.getEncoder().encode(binary);
        time("UTF-8 decode", i -> keep(new String(ascii, UTF_8)));
        time("UTF-8 encode", i -> keep(texts[i & 1].getBytes(UTF_8)));
        for (Charset charset : List.of(ISO_8859_1, US_ASCII)) {
            CharsetEncoder encoder = charset.newEncoder();
            CharBuffer input = CharBuffer.wrap(texts[0].toCharArray());
            ByteBuffer output = ByteBuffer.allocate(size);
            time(charset + " encoder", i -> keep(encoder.reset().encode(input.clear(), output.clear(), true)));
        }
        byte[] output = new byte[encoded.length];
        time("Base64 encode", i -> Base64.getEncoder().encode(binary, output));
        time("Base64 decode", i -> Base64.getDecoder().decode(encoded, output));
    }

    static void arrays() throws Throwable {
        byte[][] bytes = {bytes(size), bytes(size)};
        int[][] ints = {new int[size], new int[size]};
        char[][] chars = {new char[size], new char[size]};
        String[] strings = new String[size];
        Object[] objects = new Object[size];
        Arrays.fill(strings, "text");
        ByteBuffer direct = ByteBuffer.allocateDirect(size);
        time("Arrays.equals of bytes", i -> Arrays.equals(bytes[i & 1], bytes[~i & 1]) ? 1 : 0);
        time("Arrays.equals of chars", i -> Arrays.equals(chars[i & 1], chars[~i & 1]) ? 1 : 0);
        time("Arrays.mismatch of ints", i -> Arrays.mismatch(ints[i & 1], ints[~i & 1]));
        time("Arrays.copyOf of bytes", i -> keep(Arrays.copyOf(bytes[i & 1], bytes[0].length + 1)));
        time("Arrays.copyOf of references", i -> keep(Arrays.copyOf(i % 2 == 0 ? strings : objects, strings.length + 1)));
        time("Arrays.copyOfRange of references", i -> keep(Arrays.copyOfRange(strings, 1, strings.length)));
        time("array clone", i -> keep(ints[i & 1].clone()) + keep(strings.clone()));
        time("Arrays.fill", i -> {
            Arrays.fill(ints[i & 1], i);
            Arrays.fill(chars[i & 1], (char) i);
            return ints[0][1];
        });
        time("arraycopy of ints", i -> copy(ints[i & 1], ints[~i & 1], ints[0].length));
        time("arraycopy of references", i -> copy(strings, objects, strings.length));
        time("arraycopy with store checks", i -> copy(objects, strings, strings.length));
        time("Unsafe.copyMemory", i -> direct.put(0, bytes[i & 1]).get(0, bytes[~i & 1]).capacity());
    }

    static long copy(Object source, Object target, int length) {
        System.arraycopy(source, 0, target, 0, length);
        return length;
    }

    static void digests() throws Throwable {
        byte[] input = bytes(size), output = new byte[64];
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            time(checksum.getClass().getSimpleName(), i -> {
                checksum.update(input, 0, input.length);
                return checksum.getValue();
            });
        }
        for (String algorithm : List.of("MD5", "SHA-1", "SHA-256", "SHA-512", "SHA3-256")) {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            time(algorithm, i -> {
                digest.update(input);
                return digest.digest(output, 0, output.length) + output[0];
            });
        }
    }

    static void ciphers() throws Throwable {
        byte[] input = bytes(Math.max(size, 16)), output = new byte[input.length + 16];
        SecretKeySpec key = new SecretKeySpec(bytes(32), "AES");
        for (String mode : List.of("ECB", "CBC", "CTR")) {
            for (int direction : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
                Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
                cipher.init(direction, key, mode.equals("ECB") ? null : new IvParameterSpec(bytes(16)));
                String family = "AES-" + mode + (direction == Cipher.ENCRYPT_MODE ? " encrypt" : " decrypt");
                time(family, i -> output[cipher.update(input, 0, input.length, output) - 1]);
            }
        }
        Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
        nonce = 0;
        time("AES-GCM", i -> {
            gcm.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, ByteBuffer.allocate(12).putLong(nonce++).array()));
            return output[gcm.doFinal(input, 0, input.length, output) - 1];
        });
    }

    /** The numbers have 128 or 4,216 bits. */
    static void bigIntegers() throws Throwable {
        Random random = new Random(size);
        int bits = size + 120;
        BigInteger[] numbers = {new BigInteger(bits, random), new BigInteger(bits, random)};
        BigInteger modulus = new BigInteger(Math.min(bits, 1024), random).setBit(0), exponent = new BigInteger(64, random);
        time("BigInteger.multiply", i -> numbers[i & 1].multiply(numbers[~i & 1]).longValue());
        time("BigInteger square", i -> numbers[i & 1].multiply(numbers[i & 1]).longValue());
        time("BigInteger.modPow", i -> numbers[i & 1].modPow(exponent, modulus).longValue());
        time("BigInteger shifts", i -> numbers[i & 1].shiftLeft(37).shiftRight(5).longValue());
    }
}
