/** Whole methods, simple statements, branches, switches and handlers. */
final class ControlRules {
    static void addTo(Grammar grammar) {
        // Every method has an assignable int, long and double. Half of them go on after an exception.
        grammar.paragraphs("method", """
            static long NAME(int n, int #x, long #y, double #z) {
                Cell #c = $(new Cell(#x), new Cell(n), new Cell(n, shared), shared);
                $block
                $block
                $block
                $observe
                return $long;
            }

            static long NAME(int n, int #x, long #y, double #z) {
                Cell #c = new Cell(#x);
                int #k = $int;
                $block
                try {
                    $block
                    $block
                } catch (RuntimeException #E) {
                    caught(#E);
                }
                $block
                $observe
                return $long;
            }
            """);
        grammar.lines("simple", """
            int #a = $int;
            $(long #a = $long, float #a = $float, double #a = $double);
            @=int $(=, +=, ^=, -=) $int;
            @=int $(=, +=, ^=, *=) $int;
            @=long $(=, +=, ^=) $long;
            @=double $(=, +=, *=) $double;
            @=float $(=, +=) $float;
            mix($($int, $long, $float, $double, $test));
            $(counter, total, flag, shared.i) $(=, +=) $int;
            if ($rare) @=int = $int;
            """);
        grammar.lines("fault", """
            if ($rare) throw new IllegalStateException("at " + @int);
            @=int += $int $(/, %) (1 - $slip);
            @=long += $long $(/, %) ($slip - 1L);
            @=int ^= Math.$(addExact(Integer.MAX_VALUE, $slip), multiplyExact(1 << 30, 1 + $slip), toIntExact((long) $slip << 31));
            @=int += new int[$small - 9 * $slip].length;
            @=int += ($rare ? null : @Cell).$(i, value());
            @=int += @Cell.divide(1 - $slip);
            @=int += @int[][$(-$slip, 9 * $slip)];
            """);
        grammar.paragraphs("control", """
            if ($test) {
                $block
            } else {
                $block
            }

            if ($rare) {
                $block
                $observe
            }

            #V=@int
            #K=$(0, 1, 5, -1, Integer.MAX_VALUE, Integer.MIN_VALUE)
            if (#V $compare #K) {
                $simple
                mix(#V $(, + 1, - 1) $compare #K);
            }

            #V=@double
            mix(#V $(-, /, *) #V);
            mix(#V $compare #V);
            if (#V == 0.0) mix(1 / #V);
            mix(#V $(<, >, <=) 0.0 ? $(0.0, -#V) : #V);

            int #a = $rare ? Integer.MIN_VALUE : @int;
            long #b = $rare ? Long.MIN_VALUE : @long;
            mix(#a $(/, %) $(-1, (@int >> 31 | 1)));
            mix(#b $(/, %) $(-1L, (@long >> 63 | 1)));

            switch ($((@int & 3), n % 3, 1) + $(1, 2, 4) * $slip) {
                case 0: {
                    $block
                }
                case 1: {
                    $simple
                    break;
                }
                case 2: case 4: {
                    $block
                    break;
                }
                default: {
                    $simple
                }
            }

            @=int += switch ($int) {
                case Integer.MIN_VALUE -> $int;
                case -1, 1 -> $int;
                case 0 -> $int;
                case $(2, 31, 128) -> $int;
                case Integer.MAX_VALUE -> $int;
                default -> $int;
            };

            try {
                $block
                $fault
                $simple
            } catch ($(RuntimeException, RuntimeException, ArithmeticException, NullPointerException) #E) {
                caught(#E);
                $block
            }

            try {
                $simple
                $fault
                $block
            } finally {
                $simple
                $simple
            }

            try {
                $simple
                if ($($rare, (n & 15) == 0)) throw new IllegalArgumentException();
                $block
            } catch (IllegalArgumentException #E) {
                $simple
            }
            """);
    }
}
