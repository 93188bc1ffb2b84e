/** Loops that can be vectorised, often over one array under two names, and bulk copies. */
final class ArrayRules {
    static void addTo(Grammar grammar) {
        addVectorLoops(grammar);
        addCopies(grammar);
    }

    private static void addVectorLoops(Grammar grammar) {
        grammar.lines("integral", "$(byte, short, char, int, int, long)");
        grammar.lines("floating", "$(float, double)");
        grammar.lines("lanes", "$(below(80), below(80), below(140), 64, 67, below(9) + 70 * $slip)");
        grammar.lines("bitwise", "$(+, -, *, &, |, ^)");
        grammar.lines("aliased", "$($rare, $rare, (n & 1) == 0, n >= 0)");
        grammar.paragraphs("vector", """
            #T=$integral
            #T[] #A = #TArray($lanes);
            #T[] #B = $aliased ? #A : #TArray(#A.length);
            #T[] #C = #TArray(#A.length + $(0, 3, -$slip));
            int #K = $int;
            #X=$(#B[#I], (#B[#I] $bitwise #K), (#B[#I] $(<<, >>, >>>) $($distance, #K)), -#B[#I], ~#B[#I], Math.abs(#B[#I]), #I)
            #Y=$(#C[#I], #C[#I], #A[#I], (#C[#I] & 255), $small)
            for (int #I = $(0, 0, 1, n & 7); #I < #A.length; #I++) {
                #A[#I] = (#T) $((#X $bitwise #Y), (#X $bitwise #Y), (#X + #Y $(>>, >>>) 1), Math.$(min, max)(#X, #Y), (#X > #Y ? #X : #K));
            }

            #T=$floating
            #T[] #A = #TArray($lanes);
            #T[] #B = $aliased ? #A : #TArray(#A.length);
            #T[] #C = #TArray(#A.length + $(0, 3, -$slip));
            #T #K = (#T) $double;
            #X=$(#B[#I], #B[#I] * #K, -#B[#I], Math.abs(#B[#I]), (#T) Math.sqrt(#B[#I]), (#T) #I)
            for (int #I = 0; #I < #A.length; #I++) {
                #A[#I] = $(#X $(+, -, *, /) #C[#I], #X + #C[#I], Math.$(min, max)(#X, #C[#I]), #X $compare #C[#I] ? #X : #C[#I]);
            }

            #T=$element
            #T[] #A = #TArray(20 + $lanes);
            #T[] #B = $aliased ? #A : #TArray(#A.length);
            #P=$(0, 1, 2, 3, 4, 7, 8, 16, 17, #D)
            #Q=$(0, 0, 1, 2, 4, 8, 15, #D)
            int #D = $(below(18), $slip, 17 - 16 * $slip);
            for (int #I = $(0; #I < #A.length - 17; #I++, 0; #I < #A.length - 17; #I++, #A.length - 18; #I >= 0; #I--)) {
                #A[#I + #P] $(=, +=) (#T) (#B[#I + #Q] $(+ 1, * 3, , - #A[#I]));
            }

            #T=$element
            #T[] #A = #TArray(2 + $lanes);
            #T[] #B = $aliased ? #A : #TArray(#A.length);
            for (int #I = 1; #I < #A.length - 1; #I += $(1, 1, 2)) {
                #A[#I] = (#T) (#B[#I $(, - 1, + 1)] + $small);
                #B[#I $(, - 1, + 1)] $(=, -=) (#T) (#A[#I $(, - 1, + 1)] * 2);
            }

            #T=$integral
            #R=$(int, int, long, #T)
            #T[] #A = #TArray($lanes);
            #T[] #B = $aliased ? #A : #TArray(#A.length - $(0, $slip));
            #R #S = (#R) $($int, 0);
            #X=$(#A[#I], #A[#I] * #B[#I], (#A[#I] & 255), Math.abs(#A[#I] - #B[#I]), (long) #A[#I] * #B[#I], (#A[#I] > 0 ? 1 : 0))
            try {
                for (int #I = 0; #I < #A.length; #I++) {
                    #S $(+= #X, += #X, $bitwise= #X, = (#R) Math.$(min, max)(#S, #X), = (#R) (31 * #S + #X), = (#R) (#X - #S));
                    $(, , #B[#I] = (#T) #S;, #B[#I]++;)
                }
            } finally {
                mix(#S);
            }

            #T=$floating
            #R=$(#T, #T, double)
            #T[] #A = #TArray($lanes);
            #T[] #B = #TArray(#A.length);
            #R #S = $(0, -0f, 1, Float.NEGATIVE_INFINITY);
            for (int #I = 0; #I < #A.length; #I++) {
                #S $(+= #A[#I], += #A[#I] * #B[#I], *= #A[#I], = Math.$(min, max)(#S, #A[#I]), = #A[#I] $(<, >) #S ? #A[#I] : #S);
            }
            mix(#S);

            #T=$element
            #U=$element
            #T[] #A = #TArray($lanes);
            #U[] #B = #UArray(#A.length - $(0, $slip));
            for (int #I = 0; #I < #A.length; #I++) {
                #B[#I] $(=, =, +=) (#U) $(#A[#I], (#A[#I] * 3), (#A[#I] / $(2, 7)), (#A[#I] + #I));
            }

            #T=$element
            #T[] #A = #TArray($lanes);
            #T #K = (#T) $($int, $double, 0);
            for (int #I = $(0, 3, n & 7); #I < #A.length $(, - 2, + $slip); #I++) {
                #A[#I] = $(#K, #K, (#T) #I, (#T) (#I * #K), #A[0], #A[#A.length / 2], (#T) (#A[#A.length / 2] + 1));
            }

            #T=$integral
            #T[] #A = #TArray($lanes);
            #T #L = 0;
            int #I = 0;
            for (; #I < #A.length; #I++) {
                #L = #A[#I];
                $(if ((#L & 63) == 5) break;, if (#L > 0) #A[#I] = 0;, #A[#I] ^= 1;)
            }
            mix(#I * 31L + #L);
            """);
    }

    private static void addCopies(Grammar grammar) {
        grammar.lines("mistake", "$(0, 0, 0, $slip, -9 * $slip, 40 * $slip, Integer.MAX_VALUE * $slip)");
        grammar.paragraphs("copy", """
            #T=$element
            #T[] #A = #TArray(24);
            #T[] #B = $aliased ? #A : #TArray(24);
            #A[3] = 1;
            System.arraycopy(#A, $($small, below(9)) + $mistake, #B, $($small, below(9)) + $mistake, $($small, 16, below(17)) + $mistake);
            mix(#B[3] + #A[8]);

            int[] #a = {$int, $int, $int, n};
            int[] #b = $(new int[4], #a);
            System.arraycopy(#a, $(0, 1, n & 1), #b, $(0, 1, 2 + $slip), $(0, 1, 2, 2));
            #a[1]++;
            $block
            mix(#b[0] + 3 * #b[1] + 5 * #b[2] + 7 * #b[3]);

            Object #A = $rare ? $(null, "text", longArray(4), new Object[4]) : intArray(4);
            Object #B = $rare ? $(null, shared, byteArray(4), new Cell[4]) : intArray(4);
            System.arraycopy(#A, $(0, 4 + $slip), #B, 0, 0);
            System.arraycopy(#A, 0, #B, 1, $(0, 3));

            Object[] #A = {@Cell, null, $rare ? "text" : $cell, @Cell};
            Object[] #B = $(new Cell[4], new Object[4], #A, $rare ? new WideCell[4] : new Object[4]);
            try {
                System.arraycopy(#A, 0, #B, $(0, 1), 3);
            } catch (ArrayStoreException #E) {
                caught(#E);
            }
            mix(#B[1] == #A[0]);
            if ($rare) inspect(#B);

            #T=$element
            #T[] #A = $(#TArray(1 + below(9)), new #T[3], {1, 2}, $rare ? null : new #T[2]);
            #A[0] = (#T) $int;
            #T[] #B = $(#A.clone(), #A.clone(), Arrays.copyOf(#A, 4 - 5 * $slip), Arrays.copyOfRange(#A, 20 * $slip, 21));
            #A[0]++;
            if ($rare) escaped = #B;
            mix(#B[0] + #B.length);
            mix(#A == #B || Arrays.equals(#A, #B));

            Object[] #A = $rare ? new Cell[] {@Cell, null} : new Object[] {@Cell, n};
            Object[] #B = $(#A.clone(), Arrays.copyOf(#A, 3));
            #B[1] = $("text", @Cell);
            mix(#A[0] == #B[0] && #A.getClass() == #B.getClass());

            #T=$element
            #T[] #A = $(#TArray(40), new #T[40]);
            Arrays.fill(#A, $small + $mistake, 9 + below(32) + $mistake, (#T) $int);
            mix(Arrays.hashCode(#A));
            """);
    }
}
