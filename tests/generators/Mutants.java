// Damages classes of the running JDK in seeded ways, and prints how far each mutant gets: undefinable, unlinkable or
// accepted. Two JVMs on the same JDK must print the same lines. No mutant's code is ever run.
//
// Usage: Mutants SEED COUNT [DIRECTORY]. With a directory, mutants are saved there and each line also gives the error.
// @arguments 1 1000
// @long-arguments 2 100000
// @modes default
import java.io.*;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;

public class Mutants extends ClassLoader {
    static final String[] ORIGINALS = {
        "java/util/StringJoiner", "java/util/Optional", "java/util/Comparator", "java/util/Stack", "java/util/UUID",
        "java/util/Observable", "java/util/StringTokenizer", "java/util/ArrayDeque", "java/util/RandomAccess",
        "java/util/concurrent/FutureTask", "java/util/concurrent/CyclicBarrier", "java/util/zip/Adler32",
        "java/io/PushbackReader", "java/io/FilterOutputStream", "java/io/DataInput", "java/io/LineNumberReader",
        "java/lang/Deprecated", "java/lang/AssertionError", "java/lang/constant/ConstantDesc", "java/math/RoundingMode",
        "java/text/ChoiceFormat", "java/text/StringCharacterIterator", "java/security/SecureClassLoader",
        "sun/security/pkcs/SignerInfo$AlgorithmInfo",
    };
    static final int[] VERSIONS = {45, 48, 49, 49, 49, 49, 50, 50, 51, 52, 55, 60};
    static final byte[] PUNCTUATION = "./;[<>()LVIJ-0\0\u00c0".getBytes(StandardCharsets.ISO_8859_1);

    record Span(int start, int length) {}

    /** A class file, and where its parts are. */
    static class Original {
        final byte[] bytes;
        final List<Span> texts = new ArrayList<>(), code = new ArrayList<>(), codeTables = new ArrayList<>(), attributes = new ArrayList<>();
        /** Offsets of 16-bit fields. */
        final List<Integer> flags = new ArrayList<>(), limits = new ArrayList<>(), references = new ArrayList<>();
        final byte[] tags;
        private final String[] strings;

        Original(String name) throws IOException {
            try (InputStream in = Object.class.getResourceAsStream("/" + name + ".class")) {
                bytes = renamed(in.readAllBytes(), name);
            }
            ByteBuffer in = ByteBuffer.wrap(bytes).position(8);
            tags = new byte[in.getChar()];
            strings = new String[tags.length];
            for (int i = 1; i < tags.length; i++) {
                switch (tags[i] = in.get()) {
                    case 1 -> {
                        Span text = span(in, in.getChar());
                        strings[i] = new String(bytes, text.start, text.length, StandardCharsets.ISO_8859_1);
                        if (text.length > 0) texts.add(text);
                    }
                    case 3, 4 -> in.getInt();
                    case 5, 6 -> { in.getLong(); i++; }
                    case 15 -> { in.get(); note(in, references, 1); }
                    case 7, 8, 16 -> note(in, references, 1);
                    default -> note(in, references, 2);
                }
            }
            note(in, flags, 1);
            note(in, references, 2);
            note(in, references, in.getChar());
            for (int table = 0; table < 2; table++) {
                for (int members = in.getChar(); members > 0; members--) {
                    note(in, flags, 1);
                    note(in, references, 2);
                    readAttributes(in);
                }
            }
            readAttributes(in);
        }

        private void readAttributes(ByteBuffer in) {
            for (int count = in.getChar(); count > 0; count--) {
                references.add(in.position());
                String name = strings[in.getChar()];
                int length = in.getInt();
                if (name.equals("Code")) {
                    note(in, limits, 2);
                    code.add(span(in, in.getInt()));
                    Span handlers = span(in, 8 * in.getChar());
                    if (handlers.length > 0) codeTables.add(handlers);
                    readAttributes(in);
                } else if (length > 0) {
                    (name.equals("StackMapTable") ? codeTables : attributes).add(span(in, length));
                }
            }
        }

        private static void note(ByteBuffer in, List<Integer> offsets, int count) {
            for (int i = 0; i < count; i++) offsets.add(span(in, 2).start);
        }

        private static Span span(ByteBuffer in, int length) {
            Span span = new Span(in.position(), length);
            in.position(span.start + length);
            return span;
        }

        /** Moves the class out of its package and disarms its static initialiser, keeping every length. */
        private static byte[] renamed(byte[] bytes, String name) {
            String moved = "x" + name.substring(1), length = "\0" + (char) name.length();
            return new String(bytes, StandardCharsets.ISO_8859_1)
                .replace(length + name, length + moved).replace(name + ";", moved + ";").replace("<clinit>", "_clinit_")
                .getBytes(StandardCharsets.ISO_8859_1);
        }
    }

    static Random random;

    static <T> T pick(List<T> list) { return list.get(random.nextInt(list.size())); }

    static int within(List<Span> spans, Original original) {
        Span span = spans.isEmpty() ? new Span(0, original.bytes.length) : pick(spans);
        return span.start + random.nextInt(span.length);
    }

    static void damage(byte[] bytes, int at) {
        switch (random.nextInt(4)) {
            case 0 -> bytes[at] = (byte) random.nextInt(204);
            case 1 -> bytes[at] = (byte) random.nextInt(9);
            case 2 -> bytes[at] += random.nextInt(9) - 4;
            default -> bytes[at] ^= 1 << random.nextInt(8);
        }
    }

    static void mutate(Original original, byte[] bytes) {
        ByteBuffer out = ByteBuffer.wrap(bytes);
        switch (random.nextInt(16)) {
            case 0 -> damage(bytes, random.nextInt(bytes.length));
            case 1 -> damage(bytes, within(original.attributes, original));
            case 2 -> bytes[within(original.texts, original)] = PUNCTUATION[random.nextInt(PUNCTUATION.length)];
            case 3 -> bytes[pick(original.flags) + random.nextInt(2)] ^= 1 << random.nextInt(8);
            case 4 -> damage(bytes, original.limits.isEmpty() ? 7 : pick(original.limits) + 1);
            case 5, 6, 7 -> {
                // Another constant of the same sort gets past the cheap checks.
                int at = pick(original.references), old = ByteBuffer.wrap(original.bytes).getChar(at), index;
                do index = random.nextInt(original.tags.length); while (original.tags[index] != original.tags[old]);
                out.putChar(at, (char) index);
            }
            case 8, 9, 10 -> damage(bytes, within(original.codeTables, original));
            case 11 -> {
                int at = Math.max(within(original.code, original), 1);
                out.putShort(at - 1, Short.reverseBytes(out.getShort(at - 1)));
            }
            default -> damage(bytes, within(original.code, original));
        }
    }

    Mutants() { super(null); }

    /** The verdict, then the error. */
    static String[] judge(byte[] bytes) throws ClassNotFoundException {
        Mutants loader = new Mutants();
        String verdict = "undefinable";
        try {
            Class<?> mutant = loader.defineClass(null, bytes, 0, bytes.length);
            verdict = "unlinkable";
            Class.forName(mutant.getName(), true, loader);
            return new String[] {"accepted", ""};
        } catch (LinkageError | SecurityException e) {
            return new String[] {verdict, e.toString()};
        }
    }

    public static void main(String[] args) throws Exception {
        random = new Random(Long.parseLong(args[0]));
        List<Original> originals = new ArrayList<>();
        for (String name : ORIGINALS) originals.add(new Original(name));
        StringBuilder report = new StringBuilder();
        for (int number = 0; number < Integer.parseInt(args[1]); number++) {
            Original original = pick(originals);
            byte[] bytes = original.bytes.clone();
            if (random.nextBoolean()) bytes[7] = (byte) VERSIONS[random.nextInt(VERSIONS.length)];
            // With two faults in version 50, falling back to type inference depends on the order methods are checked in.
            do mutate(original, bytes); while (bytes[7] != 50 && random.nextInt(8) == 0);
            String[] outcome = judge(bytes);
            report.append(number).append(' ').append(outcome[0]);
            if (args.length > 2) {
                Files.write(Path.of(args[2], number + ".class"), bytes);
                report.append(' ').append(outcome[1].replace('\n', ' '));
            }
            report.append('\n');
        }
        System.out.print(report);
    }
}
