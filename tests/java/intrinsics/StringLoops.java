// @jdks 17..
// Searching, comparing and recoding strings and arrays of every length around the vector sizes.
import static java.nio.charset.StandardCharsets.*;

import java.nio.*;
import java.nio.charset.*;
import java.util.*;

public class StringLoops {
    static long sum;

    static void mix(long value) { sum = sum * 1_000_003 + value; }

    static void mix(String text) { for (int i = 0; i < text.length(); i++) mix(text.charAt(i)); }

    static void check(char[] chars, char[] others) throws Exception {
        String text = new String(chars), other = new String(others);
        mix(text.hashCode() + text.compareTo(other) + other.compareTo(text.substring(text.length() / 2)) + (text.equals(other) ? 1 : 0));
        mix(new String(text.toCharArray()));
        mix(new StringBuilder(text).append('\u20ac').append(other).substring(1));
        for (int from : new int[] {Integer.MIN_VALUE, -1, 0, 1, chars.length / 2, chars.length - 1, chars.length, Integer.MAX_VALUE}) {
            for (int wanted : new int[] {'a', 'z', 0xe9, 0x161, 0x20ac, -1, -159, 0x10061}) {
                mix(text.indexOf(wanted, from));
                mix(text.lastIndexOf(wanted, from));
            }
            for (String wanted : new String[] {"", "z", "ab", "bza", "a\u20ac", "\u0161b", other, other.substring(others.length / 2)}) {
                mix(text.indexOf(wanted, from));
                mix(new StringBuilder(text).indexOf(wanted, from));
            }
        }
        for (Charset charset : List.of(UTF_8, ISO_8859_1, US_ASCII)) {
            byte[] bytes = text.getBytes(charset), otherBytes = other.getBytes(charset);
            mix(new String(bytes, charset));
            mix(charset.decode(charset.encode(CharBuffer.wrap(chars))).toString());
            mix(Arrays.hashCode(bytes) + Arrays.mismatch(bytes, otherBytes) + Arrays.compareUnsigned(bytes, otherBytes));
            mix(ByteBuffer.allocateDirect(bytes.length).put(bytes).flip().mismatch(ByteBuffer.wrap(otherBytes)));
        }
        mix(Arrays.hashCode(chars) + Arrays.mismatch(chars, others) + Arrays.hashCode(text.chars().map(c -> c * -77777).toArray()));
        double[] reals = text.chars().mapToDouble(c -> c == 'a' ? Double.NaN : c).toArray();
        mix(Arrays.mismatch(reals, other.chars().mapToDouble(c -> c == 'a' ? Double.longBitsToDouble(-1) : c).toArray()));
    }

    public static void main(String[] args) throws Exception {
        var random = new Random(1);
        for (int length = 0; length <= 70; length++) {
            for (char odd : "z\u00e9\u0161\u20ac".toCharArray()) {
                char[] chars = new char[length];
                for (int i = 0; i < length; i++) chars[i] = (char) ('a' + random.nextInt(2));
                char[] others = chars.clone();
                if (length > 0) chars[random.nextInt(length)] = odd;
                if (length > 0 && random.nextBoolean()) others[length - 1] = odd;
                check(chars, others);
                check(chars, chars);
            }
            System.out.println(length + " " + sum);
        }
        System.out.println(Arrays.hashCode((byte[]) null) + Arrays.hashCode((char[]) null) + Arrays.hashCode((int[]) null));
        for (Runnable wrong : List.<Runnable>of(() -> "abc".getChars(0, 3, new char[2], 0), () -> "\u20acbc".getChars(1, 4, new char[9], 0),
                () -> new String(new char[2], 1, 2), () -> new String(new byte[2], 1, 2, UTF_8))) {
            try { wrong.run(); } catch (RuntimeException e) { System.out.println(e); }
        }
    }
}
