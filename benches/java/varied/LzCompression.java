// Compresses text with hash chains into a stream of bits, and expands it again.
import java.util.Arrays;

public final class LzCompression {
    private static final int INPUT_SIZE = 600_000;
    private static final int WINDOW_BITS = 14;
    private static final int WINDOW = 1 << WINDOW_BITS;
    private static final int HASH_BITS = 13;
    private static final int SHORTEST_MATCH = 3;
    private static final int LONGEST_MATCH = 200;
    private static final int LONGEST_CHAIN = 12;

    static final class BitWriter {
        private byte[] bytes = new byte[1024];
        private int size;
        private long pending;
        private int pendingBits;

        void write(int value, int bits) {
            pending |= (long) value << pendingBits;
            pendingBits += bits;
            while (pendingBits >= 8) {
                if (size == bytes.length) {
                    bytes = Arrays.copyOf(bytes, size * 2);
                }
                bytes[size++] = (byte) pending;
                pending >>>= 8;
                pendingBits -= 8;
            }
        }

        /** Writes a positive number as its width in unary, and then its bits below the highest. */
        void writeGamma(int value) {
            int width = 31 - Integer.numberOfLeadingZeros(value);
            write(1 << width, width + 1);
            write(value - (1 << width), width);
        }

        byte[] finish() {
            write(0, 7);
            return Arrays.copyOf(bytes, size);
        }
    }

    static final class BitReader {
        private final byte[] bytes;
        private int position;
        private long pending;
        private int pendingBits;

        BitReader(byte[] bytes) { this.bytes = bytes; }

        int read(int bits) {
            while (pendingBits < bits) {
                pending |= (bytes[position++] & 0xFFL) << pendingBits;
                pendingBits += 8;
            }
            int value = (int) pending & (1 << bits) - 1;
            pending >>>= bits;
            pendingBits -= bits;
            return value;
        }

        int readGamma() {
            int width = 0;
            while (read(1) == 0) {
                width++;
            }
            return 1 << width | read(width);
        }
    }

    static int hash(byte[] data, int at) {
        int prefix = data[at] & 0xFF | (data[at + 1] & 0xFF) << 8 | (data[at + 2] & 0xFF) << 16;
        return prefix * 0x9E3779B1 >>> 32 - HASH_BITS;
    }

    static int matchLength(byte[] data, int earlier, int at) {
        int limit = Math.min(LONGEST_MATCH, data.length - at);
        int length = 0;
        while (length < limit && data[earlier + length] == data[at + length]) {
            length++;
        }
        return length;
    }

    static byte[] compress(byte[] data) {
        int[] newest = new int[1 << HASH_BITS];
        int[] previous = new int[WINDOW];
        Arrays.fill(newest, -WINDOW);
        int lastHashed = data.length - SHORTEST_MATCH;
        BitWriter out = new BitWriter();
        int at = 0;
        while (at < data.length) {
            int bestLength = 0;
            int bestDistance = 0;
            int candidate = at <= lastHashed ? newest[hash(data, at)] : -WINDOW;
            for (int tries = 0; tries < LONGEST_CHAIN && at - candidate < WINDOW; tries++) {
                int length = matchLength(data, candidate, at);
                if (length > bestLength) {
                    bestLength = length;
                    bestDistance = at - candidate;
                }
                candidate = previous[candidate % WINDOW];
            }
            if (bestLength >= SHORTEST_MATCH) {
                out.write(bestDistance << 1 | 1, WINDOW_BITS + 1);
                out.writeGamma(bestLength - SHORTEST_MATCH + 1);
            } else {
                out.write((data[at] & 0xFF) << 1, 9);
                bestLength = 1;
            }
            for (int end = at + bestLength; at < end; at++) {
                if (at <= lastHashed) {
                    int hash = hash(data, at);
                    previous[at % WINDOW] = newest[hash];
                    newest[hash] = at;
                }
            }
        }
        return out.finish();
    }

    static byte[] expand(byte[] packed, int size) {
        BitReader in = new BitReader(packed);
        byte[] data = new byte[size];
        int at = 0;
        while (at < size) {
            if (in.read(1) == 0) {
                data[at++] = (byte) in.read(8);
                continue;
            }
            int distance = in.read(WINDOW_BITS);
            for (int end = at + in.readGamma() + SHORTEST_MATCH - 1; at < end; at++) {
                data[at] = data[at - distance];
            }
        }
        return data;
    }

    /** Words from a vocabulary in which the first are far more common than the last. */
    static byte[] makeText(Harness.Rng rng) {
        byte[][] words = new byte[3000][];
        for (int i = 0; i < words.length; i++) {
            words[i] = new byte[3 + rng.nextInt(9)];
            for (int j = 1; j < words[i].length; j++) {
                words[i][j] = (byte) ('a' + rng.nextInt(1 + rng.nextInt(26)));
            }
            words[i][0] = ' ';
        }
        byte[] text = new byte[INPUT_SIZE];
        int at = 0;
        while (at < text.length) {
            byte[] word = words[rng.nextInt(1 + rng.nextInt(1 + rng.nextInt(words.length)))];
            System.arraycopy(word, 0, text, at, Math.min(word.length, text.length - at));
            at += word.length;
        }
        return text;
    }

    public static void main(String[] args) {
        Harness.Rng rng = new Harness.Rng(Harness.seed(args));
        byte[] text = makeText(rng);
        Harness.run(args, () -> {
            text[rng.nextInt(text.length)]++;
            byte[] packed = compress(text);
            if (!Arrays.equals(expand(packed, text.length), text)) {
                throw new IllegalStateException("the text did not survive");
            }
            return Arrays.hashCode(packed);
        });
    }
}
