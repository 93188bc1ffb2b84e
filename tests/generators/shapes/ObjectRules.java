/** Objects, boxes and small arrays that rarely escape, aliases, and locks. An `int[]` in scope has at least two elements. */
final class ObjectRules {
    static void addTo(Grammar grammar) {
        grammar.lines("cellLeaf", """
            @Cell
            @Cell
            new Cell(@int)
            """);
        grammar.lines("cell", """
            new $(Cell, Cell, WideCell)($int)
            new Cell($int, $cell)
            ($test ? $cell : $cell)
            ($rare ? shared : @Cell)
            @Cell.$(orNext(), orNext(), copy(), plus($cell))
            @Cell[][$(0, 1, @int & 1)]
            @Pair.cell()
            """);
        grammar.lines("escape", """
            if ($rare) escaped = @Cell;
            if ($rare) shared$(, .next) = @Cell;
            if ($rare) inspect(@Cell);
            if ($rare) escaped = new Object[] {@Cell, @Cell, @Cell.next};
            if ($rare) escaped = @int[];
            if ($rare) escaped = @Cell[];
            if ($rare) escaped = @Pair;
            if ($rare) escaped = @Integer;
            """);
        grammar.lines("simple", """
            Cell #a = $cell;
            @=Cell = $cell;
            @Cell.$(i, i, l, d, f, b, s, c) $(+=, -=) $int;
            @Cell.$(i = $int, l = $long, d = $double, f = $float, b = (byte) $int, c = (char) $int);
            @Cell.$(next, next, payload) = $($cell, @Cell, null);
            @int[][$(0, 1, @int & 1)] $(=, +=) $int;
            @Cell[][$(0, 1, @int & 1)] = $cell;
            @Cell.payload = @int[];
            @=Integer $(=, +=) $int;
            @=Long += $long;
            $escape
            $escape
            """);
        addEscapes(grammar);
        addAliases(grammar);
        addLocks(grammar);
    }

    private static void addEscapes(Grammar grammar) {
        grammar.paragraphs("object", """
            Cell #a = new Cell($int);
            $block
            if ($rare) escaped = #a;
            #a.i += $int;
            mix(escaped == #a);

            Cell #a = new Cell($int);
            Cell #b = new Cell($int, #a);
            #a.next = $(#a, #b, #b, new Cell(n, #b));
            $block
            if ($rare) $(escaped = #a, escaped = #b, inspect(#a));
            mix(#a.orNext().orNext() == #a);

            Cell #a = new Cell($int);
            Cell #b = #a;
            if ($test) {
                #b = $(new Cell($int), new WideCell($int), new Cell(1, #a), shared);
                $block
            } else {
                $simple
            }
            #b.i += $int;
            $escape
            mix(#a == #b);
            mix(#a.i - #b.value());

            Cell #a = new Cell($int);
            Cell #b = $(#a, new Cell(n));
            for (int #i = 0; #i < $(2, 3, (n & 7)); #i++) {
                Cell #T = #a;
                #a = $(#b, #a.plus(#b), new Cell(#i, #a), $test ? #a : new Cell(#i));
                #b = $(#T, #T, #b);
                #T.l += #i;
                $block
                if ($rare && #i == 1) escaped = $(#a, #T);
            }
            mix(#a == #b);

            Cell #P = null;
            for (int #i = 0; #i < $(3, (n & 3)); #i++) {
                Cell #Q = new Cell(#i + @int);
                if (#P != null) mix(#P.i++ - #Q.i + (#P == #Q ? 1 : 0));
                $simple
                if ($rare) inspect(new Object[] {#P, #Q});
                $(, if ($test)) #P = #Q;
            }

            int[] #a = $(new int[2], new int[5], {$int, $int}, {n, $int, $int}, new int[2 + (n & 1)]);
            #a[$(0, 1, n & 1)] = $int;
            $block
            if ($rare) escaped = #a;
            #a[0]++;
            mix(#a[0] + 31 * #a[$(1, 1 + 4 * $slip)] + #a.length);

            #T=$(byte, short, char, long, float, double)
            #T[] #A = new #T[3];
            #A[$(0, 1, 2)] = (#T) $int;
            #A[$(0, 1, 2, n % 3)] += $int;
            $simple
            if ($rare) escaped = #A;
            mix(#A[0] + #A[1] - #A[2]);

            Cell[] #a = {$cell, @Cell};
            #a[0].payload = $(#a, #a[1]);
            $block
            $escape
            mix(#a[0] == #a[1]);

            Pair #a = new Pair($int, $cell);
            $block
            $escape
            mix(#a.number() + #a.cell().i);

            Integer #a = $int;
            Long #b = $long;
            for (int #i = 0; #i < $(2, (n & 7)); #i++) {
                #a += $int;
                if ($test) #b = #b + #a;
                $block
            }
            if ($rare) escaped = $(#a, #b);
            mix(#a.equals(@int) ? #a.hashCode() : #b);

            int #V = $((byte) $int, (n & 1) + 126 + $slip, -128 - $slip);
            Integer #A = #V;
            Integer #B = $(#V, #V, #A);
            $simple
            mix(#A == #B);
            if ($rare) mix(#A == Integer.valueOf(#V));

            Object #A = $test ? (Object) $int : (Object) $($long, $double, $float, (short) $int);
            $(Integer, Long, Double, Character) #B = null;
            $simple
            mix(((Number) #A).doubleValue());
            if ($rare) mix(#B + 1);

            Cell #a = new Cell($int);
            int #H = $(0, #a.hashCode());
            Cell #K = #a;
            $block
            if ($rare) mix(#H == 0 || #H == System.identityHashCode(#K));
            """);
    }

    private static void addAliases(Grammar grammar) {
        grammar.paragraphs("object", """
            #F=$(i, l, d, b, c)
            Cell #A = $(shared, @Cell);
            Cell #B = $($rare, $test) ? #A : $(shared.orNext(), new Cell(2));
            mix(#A.#F);
            #A.#F = $small;
            #B.#F += $int;
            $simple
            mix(#A.#F);
            #A.#F = $small;

            Cell #A = @Cell;
            for (int #i = 0; #i < $(4, (n & 7)); #i++) {
                @=int += #A.i + counter + shared.i;
                $(if (#i == 2), if ($rare), ) #M($(#A, shared, @Cell), #i);
            }
            ---
            static void #M(Cell cell, int amount) {
                $(cell.i += amount, counter -= amount, shared = cell, op(1).apply(amount), shared.i = amount);
            }

            #F=$(counter, total, shared.i, @Cell.i)
            #F = $int;
            $fault
            #F = $int;

            int[] #a = intArray(4);
            int[] #b = $($rare, $test) ? #a : intArray(4);
            #a[$(1, n & 3)] = $int;
            #b[$(1, @int & 3)] = $int;
            $simple
            mix(#a[$(1, n & 3)]);
            """);
    }

    private static void addLocks(Grammar grammar) {
        grammar.paragraphs("lock", """
            Cell #a = $(new Cell($int), $cell);
            synchronized (#a) {
                $block
                if ($rare) $(escaped = #a, inspect(#a), mix(Thread.holdsLock(#a)));
                $simple
            }
            if ($rare) mix(Thread.holdsLock(#a));

            Cell #a = new Cell($int);
            Cell #b = $(#a, new Cell(n, #a), shared, $cell);
            synchronized (#a) {
                synchronized (#b) {
                    synchronized ($(#a, #b, shared, new Object())) {
                        $block
                        if ($rare) inspect($(#a, #b));
                    }
                    $escape
                }
                if ($rare) inspect(#b);
            }

            Cell #a = new Cell($int);
            try {
                synchronized (#a) {
                    #a.i++;
                    synchronized (@Cell) {
                        $fault
                        $block
                    }
                }
            } catch (RuntimeException #E) {
                caught(#E);
                inspect(#a);
            }

            Cell #A = $cell;
            for (int #i = 0; #i < $(3, (n & 7)); #i++) {
                synchronized (#A) {
                    $simple
                    if ($test) $(break, continue);
                    $block
                }
                if ($rare) inspect(#A);
                #A.add(#i);
            }

            Object #A = $(new Object(), new int[1], @Cell);
            synchronized ($(#A, #A, $rare ? null : #A, $rare ? shared : #A)) {
                $simple
                if ($rare) #A.notifyAll();
            }

            StringBuffer #A = new StringBuffer().append(@int);
            $simple
            if ($rare) #A.append(Thread.holdsLock(#A));
            mix(#A.append('x').toString().hashCode());
            """);
    }
}
