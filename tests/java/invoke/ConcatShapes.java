// String concatenation with every type, both encodings and awkward objects.
public class ConcatShapes {
    record Noisy(String text) {
        public String toString() { System.out.println("toString of " + text); System.gc(); return text; }
    }

    static String all(boolean z, byte b, char c, short s, int i, long l, float f, double d, String t, Object o) {
        return z + "," + b + c + s + "," + i + l + f + "," + d + t + o;
    }

    public static void main(String[] args) {
        Report.of("least", () -> all(false, Byte.MIN_VALUE, '\0', Short.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE, -0f, Double.NaN, null, null));
        Report.of("most", () -> all(true, Byte.MAX_VALUE, '\uffff', Short.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE, 1e10f, 1e-7, "", 'x'));
        Report.of("latin", () -> all(true, (byte) 0, '\u00ff', (short) 0, 0, 0, 0, 0, "\u00e9", "\u20ac"));
        Report.of("digits", () -> {
            var text = new StringBuilder();
            for (long power = 1; power > 0; power *= 10) text.append((power - 1) + " " + power + " " + -power + " " + (int) power + ";");
            return text;
        });
        String empty = args.length == 0 ? "" : "?", word = empty + "word";
        char wide = (char) (0x100 + args.length);
        boolean truth = args.length == 0;
        Report.of("literals", () -> "\u00e9\0" + word + "\ud800" + wide + "\u0001" + word + "\u0002");
        Report.of("compact", () -> (word + (char) (wide - 1)).equals("word\u00ff"));
        Report.of("fresh", () -> (empty + word == word) + " " + (empty + empty == "") + " " + ("" + word == word) + " " + ("" + truth == "true"));
        Report.of("single", () -> ("" + wide) + ("" + (byte) wide) + ("" + (double) wide) + ("" + (long) wide));
        Report.of("order", () -> new Noisy("a") + word + new Noisy(null) + 1.5f * wide + new Noisy("c"));
        Report.of("array", () -> (word + new char[1]).substring(0, 7));
        Report.of("failure", () -> word + new Object() { public String toString() { throw new IllegalStateException(); } });
    }
}
