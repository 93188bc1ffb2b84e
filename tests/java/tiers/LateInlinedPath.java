// A running loop moves to new code once a path through its inlined callees, unresolved when compiled, turns hot.
// @rvm-options --log=jit --stats
// @expect default compiled LateInlinedPath\.main.* for newly resolved sites
// @expect default ^rvm: on-stack replacements: ([2-9]|\d\d)
public class LateInlinedPath {
    static class Late {
        static long offset = 7;
    }

    static long inner(int i) {
        return i < 5000 ? i : Late.offset;
    }

    static long outer(String label, int i) {
        return 3 + inner(i) + label.length();
    }

    public static void main(String[] args) {
        String label = new String("abc");
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum = sum * 31 + outer(label, i);
        }
        System.out.println(label + sum);
    }
}
