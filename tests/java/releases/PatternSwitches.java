// @jdks 21..
import java.util.List;

/** Each kind of label, with guards that restart the search, in both tiers. */
public class PatternSwitches {
    sealed interface Token permits Sign, Digit, Pair {}
    enum Sign implements Token { PLUS, MINUS { @Override public String toString() { return "-"; } }, TIMES }
    record Digit(int value) implements Token {}
    record Pair(Token first, Token second) implements Token {}

    static String types(Object value) {
        return switch (value) {
            case null -> "null";
            case String text when text.isEmpty() -> "empty";
            case String text -> "text";
            case Integer number when number > 0 -> "positive";
            case Number number -> "number";
            case int[] numbers -> "ints";
            case Object[] objects -> "objects";
            case Runnable task -> "task";
            default -> "other";
        };
    }

    static String tokens(Token token) {
        return switch (token) {
            case Sign.MINUS -> "minus";
            case Sign.PLUS -> "plus";
            case Sign sign -> "sign";
            case Digit(int value) when value == 0 -> "zero";
            case Digit digit -> "digit";
            case Pair(Digit first, Digit second) -> "digits";
            case Pair(Token first, Token second) -> tokens(first) + "," + tokens(second);
        };
    }

    static String signs(Sign sign, boolean strict) {
        return switch (sign) {
            case null -> "none";
            case MINUS -> "minus";
            case Sign other when strict -> "strict";
            case PLUS -> "plus";
            case Sign other -> "other";
        };
    }

    static String constants(String text, Integer number, Character letter) {
        return switch (text) { case "a" -> "A"; case String other when other.length() > 1 -> "long"; case "b" -> "B"; default -> "?"; }
            + switch (number) { case 1 -> "one"; case 100_000 -> "many"; case Integer other -> "?"; }
            + switch (letter) { case 'x' -> "X"; case Character other -> "?"; };
    }

    static String all() {
        var text = new StringBuilder();
        for (Object value : new Object[] {null, "", "a", 1, -1, 2L, new int[0], new String[0], new Thread(), 'c'}) {
            text.append(types(value)).append(' ');
        }
        for (Token token : List.of(Sign.PLUS, Sign.MINUS, Sign.TIMES, new Digit(0), new Digit(1),
                new Pair(new Digit(1), new Digit(2)), new Pair(Sign.MINUS, new Digit(0)))) {
            text.append(tokens(token)).append(' ');
        }
        for (Sign sign : new Sign[] {null, Sign.PLUS, Sign.MINUS, Sign.TIMES}) {
            text.append(signs(sign, false)).append(signs(sign, true)).append(' ');
        }
        return text + constants("a", 1, 'x') + constants("bb", 100_000, 'y') + constants(new String("b"), 2, 'x');
    }

    public static void main(String[] arguments) {
        String first = all();
        System.out.println(first);
        for (int round = 0; round < 1200; round++) {
            if (!all().equals(first)) throw new AssertionError(round);
        }
        try {
            tokens(null);
        } catch (NullPointerException e) {
            System.out.println(e.getClass());
        }
    }
}
