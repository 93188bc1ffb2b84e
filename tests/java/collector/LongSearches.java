import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

// Searches, comparisons, checksums and recodings that are done in pieces give the right result at the seams, also when
// optimised code has met only short inputs, and while another thread moves the arrays.
// @options -Xmx256m
// @modes default optimised
// @jdks 17..
public class LongSearches {
    static final int PIECE = 1 << 18;

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int i = 0; i < 600; i++) sum += texts(20 + i % 50, 3 + i % 11) + bytes(20 + i % 50, i % 17);
        System.out.println(sum);

        Thread collector = new Thread(() -> {
            for (int i = 0; i < 30; i++) System.gc();
        });
        collector.start();
        for (int at : new int[] {5, PIECE - 2, PIECE - 1, PIECE, PIECE + 1, 2 * PIECE + 7}) {
            System.out.println(texts(2 * PIECE + 20, at) + " " + bytes(3 * PIECE + 20, at));
        }
        String half = "\u20ac".repeat(700), wanted = half + "b" + half;
        for (int at : new int[] {0, 8191, 8192, 8193, 20_000}) System.out.println(("\u20ac".repeat(at) + wanted).indexOf(wanted));
        BigInteger large = new BigInteger(32 * PIECE + 999, new Random(1));
        System.out.println(large.shiftLeft(5).hashCode() + " " + large.shiftRight(37).hashCode());
        System.out.println(large.multiply(BigInteger.valueOf(7).pow(90)).hashCode() + " " + large.mod(BigInteger.TEN.pow(30)));
        collector.join();
    }

    static long mix(long... values) {
        return Arrays.hashCode(values);
    }

    static long texts(int length, int at) {
        long sum = 0;
        String latin1 = "a".repeat(length);
        for (String mark : List.of("xyz", "x\u00e9z", "x\u20acz")) {
            String text = latin1.substring(0, at) + mark + latin1.substring(at), other = text.replace('z', 'w');
            char[] chars = text.toCharArray();
            ByteBuffer ascii = ByteBuffer.allocate(chars.length);
            US_ASCII.newEncoder().encode(CharBuffer.wrap(chars), ascii, true);
            sum = mix(sum, text.indexOf(mark), text.indexOf(mark, 2), text.indexOf("za"), text.indexOf("zz"),
                    text.indexOf(mark.charAt(1)), text.indexOf('z', 1), text.lastIndexOf('x'), text.lastIndexOf('x', length / 2),
                    text.compareTo(other), text.compareTo(latin1), latin1.compareTo(text), text.compareTo(text + "a"),
                    text.equals(other) ? 1 : 0, text.equals(new String(chars)) ? 1 : 0, text.hashCode(), Arrays.hashCode(chars),
                    (text + '\u20ac').hashCode(), ascii.position(), Arrays.hashCode(text.getBytes(ISO_8859_1)),
                    new String(text.getBytes(UTF_8), UTF_8).hashCode(), Arrays.mismatch(chars, other.toCharArray()));
        }
        return sum;
    }

    static long bytes(int length, int at) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) bytes[i] = (byte) (i * i >> 7);
        byte[] other = bytes.clone();
        other[at]++;
        ByteBuffer direct = ByteBuffer.allocateDirect(length).put(bytes);
        long sum = mix(Arrays.mismatch(bytes, other), direct.clear().mismatch(ByteBuffer.wrap(other)), Arrays.hashCode(bytes));
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            checksum.update(bytes, at, length - at);
            checksum.update(direct.position(at));
            sum = mix(sum, checksum.getValue());
        }
        byte[] encoded = Base64.getEncoder().encode(bytes), lines = Base64.getMimeEncoder().encode(bytes);
        sum = mix(sum, Arrays.hashCode(encoded), Arrays.hashCode(Base64.getDecoder().decode(encoded)),
                Arrays.hashCode(Base64.getMimeDecoder().decode(lines)));
        encoded[at] = '!';
        try {
            return Base64.getDecoder().decode(encoded).length;
        } catch (IllegalArgumentException e) {
            return mix(sum, e.getMessage().hashCode());
        }
    }
}
