/** Counted loops at the edges of their type, and indexes that leave their array late. */
final class LoopRules {
    static void addTo(Grammar grammar) {
        addCountedLoops(grammar);
        addRangeChecks(grammar);
    }

    /** A loop that may wrap round counts its trips in #F, and gives up. */
    private static void addCountedLoops(Grammar grammar) {
        grammar.paragraphs("loop", """
            for (int #i = $(0, 0, 1, -2); #i $(<, <=) $($small, $small, (@int & 7), 9 * $slip); #i += $(1, 1, 2, 3)) {
                $block
                $(, if ($test) break;, if ($test) continue;, if ($rare) break;)
                @=long = @long * 31 + #i;
            }

            for (int #i = $($small, (@int & 7)); #i $(>, >=) $(0, 0, -3); #i -= $(1, 1, 2, 5)) {
                $block
            }

            #S=$(1, 2, 3, -1, -4)
            int #B = $int;
            for (int #i = #B; #i != #B + #S * $($small, (n & 7)); #i += #S) {
                mix(#i);
                $block
            }

            #S=$(1, 1, 2, 3, 7)
            int #F = 0;
            int #L = Integer.MAX_VALUE - $(#S + $slip, #S + #S * $slip, (n & 7), 0);
            for (int #i = Integer.MAX_VALUE - $(9, 20, (n & 15)); #i $(<, <=) #L; #i += #S) {
                @=long += $(#i, #i + 1, (long) #i + 1, #i * 2L, #i >> 31, #i < 0 ? 1 : 2);
                $simple
                if (++#F > 24) break;
            }
            mix(#F);

            #S=$(1, 1, 2, 3, 7)
            int #F = 0;
            int #L = Integer.MIN_VALUE + $(#S - $slip, #S - #S * $slip, (n & 7), 0);
            for (int #i = Integer.MIN_VALUE + $(9, 20, (n & 15)); #i $(>, >=) #L; #i -= #S) {
                @=long += $(#i, #i - 1, (long) #i - 1, Math.abs(#i), #i / 2, #i % 4);
                $simple
                if (++#F > 24) break;
            }
            mix(#F);

            #S=$(1, 2, 4, 5)
            int #I = Integer.MAX_VALUE - #S - (n & 63);
            long #T = 0;
            for (; #I <= Integer.MAX_VALUE - #S; #I += #S) #T += $(#I, #I + #S + 1, #I ^ #T);
            mix(#T + #I);

            #S=$(1 << 28, 1 << 30, 1000000007, Integer.MAX_VALUE)
            int #F = 0;
            int #L = $($int, Integer.MAX_VALUE, $slip * Integer.MAX_VALUE);
            for (int #i = $(Integer.MIN_VALUE, -5, @int); #i < #L; #i += #S) {
                mix(#i);
                if (++#F > 20) break;
            }

            #T=$(byte, short, char)
            int #F = 0;
            for (#T #I = (#T) $(120, 32760, 65530); #I $(>, !=, >=) 0 && #F++ < 14; #I += $(1, 3)) {
                @=int += #I;
            }

            int #F = 0;
            long #B = $(Long.MAX_VALUE - 9, Integer.MAX_VALUE - 4L, @long);
            for (long #i = #B; #i $(<, <=) #B + 8 + $slip && #F++ < 14; #i += $(1, 2)) {
                @=int += (int) #i;
                $block
            }

            int #I = $(0, @int & 7, 9);
            do {
                $block
            } while ($(++#I, #I++, (#I += 2)) < $small);
            mix(#I);

            int #a = $int;
            int #b = $int;
            int #c = n;
            for (int #i = 0; #i < $(3, 8, 17, (n & 15)); #i++) {
                int #T = #a;
                #a = #b;
                #b = $(#c, #c + #T, #T);
                #c $(= #T, += 3, -= #i, += #T);
            }

            #O: for (int #i = 0; #i < $(3, (n & 3)); #i++) {
                for (int #j = $(0, #i); #j $(<, <=) $(#i, 4); #j++) {
                    if ($test) $(continue, break) #O;
                    $block
                }
                $simple
            }

            int #L = n & 7;
            int #D = 1 - $slip;
            Cell #C = #D == 0 ? null : @Cell;
            for (int #i = 0; #i < $(#L, #L * #D); #i++) {
                counter++;
                $(, if (#D != 0), if (#i == 5)) @=int += $(100 / #D, #C.i);
            }
            """);
    }

    /** Each loop stores before it fails, so that an exception thrown too early or too late changes the checksum. */
    private static void addRangeChecks(Grammar grammar) {
        grammar.lines("element", "$(int, int, int, byte, short, char, long, float, double)");
        grammar.lines("length", "$(below(12), below(40), 16, 33, 20 + (n & 7))");
        grammar.paragraphs("range", """
            #T=$element
            #C=$small
            #T[] #A = #TArray($length);
            for (int #i = 0; #i < #A.length - #C + $slip; #i += $(1, 1, 2, 3)) {
                #A[#i] += #i;
                @=long += (long) #A[#i + #C];
            }

            #T=$element
            #T[] #A = #TArray($length);
            int #C = #A.length - 1 $(+, -) $slip;
            for (int #i = 0; #i $(< #A.length, <= #A.length - 1, != #A.length); #i++) {
                counter++;
                #A[#C - #i] += #A[#i];
            }

            #T=$element
            #K=$(2, 2, 3, 4)
            #T[] #A = #TArray($length);
            for (int #i = 0; #i < #A.length / #K + $slip; #i++) {
                #A[#K * #i]++;
                #A[#K * #i + $(1, #K - 1)] -= #i;
            }

            #T=$element
            #T[] #A = #TArray($length);
            for (int #i = #A.length - 1 + $(0, $slip); #i $(>= 0, > -1) - $slip; #i -= $(1, 1, 2)) {
                #A[#i] = (#T) $int;
                $(, if ($test) break;)
            }

            #T=$element
            #T[] #A = #TArray($length);
            int #O = $(Integer.MAX_VALUE - 50, Integer.MIN_VALUE, Integer.MAX_VALUE - 3, -7);
            int #P = #O + $slip * $(1, -1, Integer.MIN_VALUE, Integer.MAX_VALUE);
            for (int #i = #O; #i < #O + #A.length; #i++) {
                #A[#i - #P] += 1;
            }

            int[] #A = intArray(8);
            int #K = $(1 << 30, 1 << 31, 0x55555556) * $slip;
            for (int #i = 0; #i < 5; #i++) {
                #A[$(#i * #K, #i + #K + #K, (#i << 30) * $slip)] += #i;
            }

            int[] #A = intArray($length);
            for (int #i = -$small; #i < #A.length + $small; #i++) {
                if (#i >= 0 - $slip && #i < #A.length + $slip) #A[#i] ^= $int;
            }

            int[] #A = intArray(12);
            for (int #i = 0; #i < $(100, Integer.MAX_VALUE); #i++) {
                if (#i == 12 + $slip) break;
                #A[#i] += #i;
            }

            int[] #A = intArray(9);
            int[] #B = intArray(9 - 4 * $slip);
            for (int #i = 0; #i < 9; #i++) {
                try {
                    #A[#i] += #B[#i]++;
                    $simple
                } catch (ArrayIndexOutOfBoundsException #E) {
                    caught(#E);
                }
                $(, if (#i == 3) #A = #B;)
            }

            int[] #A = intArray($(8, 8 - $slip, 8 - 8 * $slip));
            int #I = $int;
            mix(#A[$(#I & 7, #I >>> 29, #I & #A.length - 1, (#I & 255) % 8, Math.abs(#I % 8), Math.floorMod(#I, 8))]);
            mix(#A[$(Math.abs(Integer.MIN_VALUE * $slip + 8) % 7, (n - 1000 * $slip) % 7, Math.min(n - 1000 * $slip, 6))]);

            int[] #A = intArray(6);
            int #I = (n & 1) + $(3, -2) * $slip;
            #A[#I + 1] = 1;
            #A[#I + 2] = 2;
            #A[#I] = 3;
            #A[#I + 3] = 4;

            int[][] #A = {intArray(5), intArray(5 - $slip), $rare ? null : intArray(5)};
            for (int #i = 0; #i < #A.length; #i++) {
                for (int #j = 0; #j < #A[0].length; #j++) {
                    #A[#i][#j] += #A[$(0, #i, 2 - #i)][$(#j, 4 - #j)];
                }
            }

            String #S = $rare ? "wide \\u20ac text" : "narrow text";
            for (int #i = 0; #i < #S.length() + $slip; #i++) {
                @=int += #S.charAt(#i) * #i;
            }
            """);
    }
}
