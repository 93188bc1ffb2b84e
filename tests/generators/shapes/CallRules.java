/** Methods worth inlining, lambdas, and receivers and type checks whose classes change late. */
final class CallRules {
    static void addTo(Grammar grammar) {
        addMethods(grammar);
        addLambdas(grammar);
        addTypeChanges(grammar);
    }

    private static void addMethods(Grammar grammar) {
        grammar.lines("arguments", "n, $int, $long, $double, $cell");
        grammar.paragraphs("call", """
            @=long += $long + #M($arguments) * @Cell.i;
            ---
            static $(, synchronized) int #M(int n, int #x, long #y, double #z, Cell #c) {
                $block
                if ($test) return $int;
                $block
                return $int;
            }

            Cell #a = new Cell($int, #M($arguments));
            mix(#a.next.i);
            ---
            static Cell #M(int n, int #x, long #y, double #z, Cell #c) {
                Cell #r = new Cell(#x, $(#c, null));
                $block
                return $(#r, $cell);
            }

            mix(#M($arguments));
            ---
            static $(, synchronized) long #M(int n, int #x, long #y, double #z, Cell #c) {
                try {
                    $block
                    $fault
                    return $long;
                } catch ($(RuntimeException, ArithmeticException) #E) {
                    caught(#E);
                    return $long;
                } finally {
                    #c.l++;
                    $(, if ($rare) return #y;)
                }
            }

            try {
                @=double += @double * #M($arguments);
            } catch (RuntimeException #E) {
                caught(#E);
                $simple
            }
            ---
            static double #M(int n, int #x, long #y, double #z, Cell #c) {
                synchronized (#c) {
                    return #z + #N(n, #x + 1, #y, #z, $(#c, new Cell(#x, #c))) + #c.i;
                }
            }
            static int #N(int n, int #x, long #y, double #z, Cell #c) {
                for (int #i = 0; #i < $(2, (n & 3)); #i++) {
                    $block
                    $fault
                    if ($test) return #i;
                }
                return $int;
            }

            mix(#M($arguments, $(2, n & 3)));
            ---
            static int #M(int n, int #x, long #y, double #z, Cell #c, int depth) {
                if (depth == 0) {
                    $($escape, $fault)
                    return $int;
                }
                $simple
                return #c.i + #M($arguments, depth - 1) - #c.i * #x;
            }

            mix(new #K($arguments).get());
            ---
            static final class #K {
                final int first;
                final Cell cell;
                #K(int n, int #x, long #y, double #z, Cell #c) {
                    if ($rare) mix(get());
                    first = $int;
                    $block
                    cell = #c;
                }
                synchronized int get() { return cell == null ? first - 1 : first + cell.i; }
            }
            """);
    }

    private static void addLambdas(Grammar grammar) {
        grammar.paragraphs("call", """
            int #K = $int;
            Cell #C = $cell;
            IntUnaryOperator #F = x -> $(x + #K, #C.i += x, #C.add(#K), x / (1 - $slip));
            if ($($rare, $test)) #F = $(#C::add, Math::abs, #F.andThen(x -> x ^ #K));
            for (int #i = 0; #i < $(1, 3); #i++) {
                @=int += #F.applyAsInt($int);
                $simple
            }

            Cell #C = @Cell;
            Supplier<Cell> #S = () -> $(#C, new Cell(n, #C), n > $late ? shared : #C);
            Function<Integer, Long> #F = x -> n == $late ? null : (Long) (x + #S.get().l++);
            Cell #a = #S.get();
            $block
            @=long += #F.apply($int);

            int[] #S = {$int};
            Consumer<Cell> #F = cell -> #S[$(0, $slip)] += cell.value();
            $(List.of(@Cell, $cell).forEach(#F), Optional.of($cell).map(Cell::orNext).ifPresent(#F));
            for (Cell #C : Arrays.asList(@Cell, $cell)) #F.accept(#C);
            mix(#S[0]);
            """);
    }

    private static void addTypeChanges(Grammar grammar) {
        grammar.lines("receiver", "op($(0, 0, n & 1, n % 3) + $(1, 2, 3) * $slip)");
        grammar.lines("class", "$(Add, Heir, Flip, Op, String, Number, Comparable, int[], Object[], Op[], Cloneable)");
        grammar.paragraphs("type", """
            Op #O = $receiver;
            for (int #i = 0; #i < $(1, 4); #i++) {
                @=int += @Cell.i + #O.$(apply, twice)($int);
                $(, if (#i == 2) #O = $receiver;)
                $block
            }

            Op #O = $($rare, $test) ? new $(Flip, Heir, Fussy)() : new $(Add, AddMore)();
            mix(#O.apply($int));
            mix(#O.getClass() == Add.class);
            mix(#O instanceof Add);

            Object #O = thing($(0, n & 1) + $(1, 2, 3, 4, 5, 6) * $slip + $(0, 0, $slip & ~n));
            mix(#O instanceof $class);
            if (#O instanceof $class) {
                $block
            }
            mix($(((Add) #O).apply(n), ((Op) #O).twice(n), Op.class.cast(#O) == null, Add.class.isInstance(#O), #O.getClass().isArray()));

            Object[] #A = $rare ? new $(Heir, Flip, String)[3] : new $(Object, Op, Add)[3];
            for (int #i = 0; #i < 3; #i++) {
                counter++;
                #A[#i] = thing($(0, #i & 1) + $(0, 2, 3, 6) * $slip);
            }
            mix(#A[1] instanceof $class);

            #B #O = new #B();
            for (int #i = 0; #i < 3; #i++) {
                @=int += #O.get(#i);
                if ($rare && #i == 1) #O = #L.make();
                $simple
            }
            ---
            static class #B { int get(int x) { return x + 1; } }
            static class #L extends #B {
                int get(int x) { return -x - counter++; }
                static #B make() { return new #L(); }
            }

            Cell #a = new Cell($int);
            mix(#a.i + #F.get() + #M(n) + #F.get() + #a.i++);
            ---
            interface #I { int get(); }
            static class #B implements #I { public int get() { return 1; } }
            static class #L $(implements #I, extends #B) {
                public int get() { return 1000; }
                static void install() { #F = new #L(); }
            }
            static #I #F = new #B();
            static int #M(int n) {
                if (n == $late) #L.install();
                return 2;
            }

            @=int += counter + ($rare ? #L.VALUE : 1) + counter;
            ---
            static class #L { static final int VALUE = counter += 5; }
            """);
    }
}
