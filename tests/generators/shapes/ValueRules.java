/** Expressions. None of them throws before the warm-up is over. */
final class ValueRules {
    static void addTo(Grammar grammar) {
        grammar.lines("rare", """
            n == $late
            n > $late
            (n > $late && (n & 7) == 3)
            (n > $late & (@int & 3) == 0)
            """);
        // Zero, and late in the run one. It takes no branch, so the surprise comes at the check that uses it.
        grammar.lines("slip", """
            (n / $late)
            (n / $late & n)
            (n / $late & n >> 1 & n >> 2)
            """);
        grammar.lines("small", "$(0, 1, 1, 2, 3, 4, 5, 7, 8)");
        grammar.lines("compare", "$(<, <=, >, >=, ==, !=)");
        grammar.lines("divisor", "$(1, -1, 2, -2, 3, 7, -7, 8, 10, 641, 65536, Integer.MAX_VALUE, Integer.MIN_VALUE)");
        grammar.lines("distance", "$(0, 1, 3, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, -1)");
        grammar.lines("testLeaf", """
            @int $compare $intLeaf
            (@int & $(1, 2, 4)) == 0
            (n & $(1, 3)) == 0
            $rare
            """);
        grammar.lines("test", """
            $int $compare $int
            $long $compare $long
            $double $compare $double
            !($float $compare $float)
            ($test $(&&, ||, &, ^) $test)
            @int + $(1, 100, Integer.MAX_VALUE, Integer.MIN_VALUE) $compare @int
            @int - @int $compare 0
            Integer.compareUnsigned($int, $int) $compare 0
            (@int >= 0 && @int < $(8, 100, @int))
            @Cell $(==, !=) $cell
            @Cell.next == $(null, @Cell)
            @Cell == $(escaped, shared, @Cell.payload)
            @Cell instanceof WideCell
            Thread.holdsLock(@Cell)
            """);
        addIntegers(grammar);
        addFloats(grammar);
    }

    private static void addIntegers(Grammar grammar) {
        grammar.lines("intLeaf", """
            @int
            @int
            @int
            $small
            $(n, counter, shared.i, (-1), 127, 128, 255, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE)
            @Cell.$(i, i, id, value())
            (int) @Cell.$(b, s, c)
            @Integer.intValue()
            @int[][$(0, 1, @int & 1)]
            """);
        grammar.lines("int", """
            ($int $(+, -, *) $int)
            ($int $(+, -, &, |, ^) $int)
            ($int $(<<, >>, >>>) $($distance, $int))
            ($int $(/, %) $($divisor, $divisor, ($int | 1)))
            $((-($int)), (~$int), Math.abs($int))
            (int) $((byte), (short), (char)) $int
            (int) $($long, ($long >>> 32), $float, $double)
            ($test ? $int : $int)
            ($test ? 1 : 0)
            Math.$(min, max)($int, $int)
            Math.$(floorMod, floorDiv)($int, $divisor)
            Integer.$(bitCount, numberOfLeadingZeros, numberOfTrailingZeros, reverseBytes, signum)($int)
            Integer.$(rotateLeft, rotateRight, compare)($int, $int)
            $(Long.compare($long, $long), Double.compare($double, $double), Float.floatToIntBits($float))
            $(@=int++, (@=int = $int), counter++, @Cell.i++, @Cell.add($int))
            $cell.i
            """);
        grammar.lines("longLeaf", """
            @long
            @long
            (long) @int
            $(@Cell.l, total)
            $(0L, 1L, (-1L), 0xFFFFFFFFL, 0x80000000L, Long.MAX_VALUE, Long.MIN_VALUE)
            @Long.longValue()
            """);
        grammar.lines("long", """
            ($long $(+, -, *, &, |, ^) $long)
            ($long $(+, -, *, &) $int)
            ($long $(<<, >>, >>>) $($distance, $int))
            ($long $(/, %) $($divisor, 10000000019L, Long.MIN_VALUE, ($long | 1)))
            (long) $($int, $float, $double)
            ($test ? $long : $long)
            Math.$(min, max, multiplyHigh)($long, $long)
            $(Math.abs($long), Long.rotateLeft($long, $int), Double.doubleToLongBits($double))
            """);
    }

    private static void addFloats(Grammar grammar) {
        grammar.lines("floatLeaf", """
            @float
            (float) $(@double, @int)
            @Cell.f
            $(0f, (-0f), 1f, (-1f), 0.1f, 2f, Float.NaN, Float.POSITIVE_INFINITY, Float.MIN_VALUE)
            """);
        grammar.lines("float", """
            ($float $(+, -, *, /) $float)
            (float) $($long, $double)
            $((-($float)), Math.abs($float))
            Math.$(min, max)($float, $float)
            ($test ? $float : $float)
            """);
        grammar.lines("doubleLeaf", """
            @double
            @double
            @Cell.d
            $(0.0, (-0.0), 1.0, (-1.0), 0.1, 2.0, 3.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MAX_VALUE)
            """);
        grammar.lines("double", """
            ($double $(+, -, *, /) $double)
            (@double $(+, -, *, /) $(0.0, (-0.0), 1.0, (-1.0), @double))
            ($double * $double + $double)
            ($double % $(2.5, 1e300, (-0.0)))
            (double) $($int, $long, $float)
            $((-($double)), (0.0 - $double))
            Math.$(abs, sqrt, floor, ceil, rint, signum)($double)
            Math.$(min, max)($double, $double)
            (@double $compare @double ? @double : @double)
            """);
    }
}
