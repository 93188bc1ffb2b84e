// Base64 in each alphabet: published vectors, every length and alignment, in place, and with a stray byte anywhere.
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.CRC32;

public class Base64Forms {
    static final CRC32 SUM = new CRC32();

    static void decode(Base64.Decoder decoder, byte[] text) {
        try {
            // Nothing may be written past the result.
            byte[] roomy = new byte[text.length + 40];
            SUM.update(decoder.decode(text, roomy));
            SUM.update(roomy);
            SUM.update(decoder.decode(text));
        } catch (IllegalArgumentException e) {
            SUM.update(e.getMessage().getBytes(US_ASCII));
        }
    }

    static void check(Base64.Encoder encoder, Base64.Decoder decoder, byte[] data) {
        for (int length = 0; length <= 400; length++) {
            ByteBuffer plain = ByteBuffer.wrap(data, length % 17, length);
            byte[] text = encoder.encode(Arrays.copyOfRange(data, length % 17, length % 17 + length));
            if (!encoder.encode(plain.duplicate()).equals(ByteBuffer.wrap(text))) throw new AssertionError(length);
            SUM.update(text);
            decode(decoder, text);
            ByteBuffer shifted = ByteBuffer.allocate(text.length + 16).position(length % 13).slice().put(text).flip();
            if (!decoder.decode(shifted).equals(plain)) throw new AssertionError(length);
            if (!ByteBuffer.wrap(text, 0, decoder.decode(text, text)).equals(plain)) throw new AssertionError(length);
        }
        byte[] text = encoder.encode(Arrays.copyOf(data, 200));
        for (int place = 0; place < text.length; place++) {
            for (int stray : new int[] {'=', '\n', '+', '_', place, 255 - place}) {
                byte[] damaged = text.clone();
                damaged[place] = (byte) stray;
                decode(decoder, damaged);
                decode(decoder, Arrays.copyOf(damaged, place + 1));
            }
        }
        System.out.println(SUM.getValue());
    }

    public static void main(String[] args) {
        // RFC 4648, section 10.
        String[] vectors = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
        for (int length = 0; length < vectors.length; length++) {
            byte[] plain = "foobar".substring(0, length).getBytes(US_ASCII);
            if (!Base64.getEncoder().encodeToString(plain).equals(vectors[length])) throw new AssertionError(length);
            if (!Arrays.equals(Base64.getDecoder().decode(vectors[length]), plain)) throw new AssertionError(length);
        }
        byte[] data = new byte[500];
        new Random(7).nextBytes(data);
        check(Base64.getEncoder(), Base64.getDecoder(), data);
        check(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder(), data);
        check(Base64.getMimeEncoder(), Base64.getMimeDecoder(), data);
    }
}
