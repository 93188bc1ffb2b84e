// A method is compiled on the invocation that the threshold names, and not before.
// @rvm-options --log=jit --stats
// @expect default,threshold1,stressed compiled Threshold\.reached\(II\)I
// @expect threshold1 compiled Threshold\.missed\(II\)I
// @forbid default compiled Threshold\.missed
// @forbid interpreted \[jit\] compiled
// @expect interpreted ^rvm: methods compiled: 0$
// @expect default ^rvm: methods compiled: [1-9]
public class Threshold {
    // The loops keep these from being inlined into their caller.
    static int reached(int a, int b) { while (b > 0) { a++; b -= 999; } return a; }
    static int missed(int a, int b) { while (b > 0) { a--; b -= 999; } return a; }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 1000; i++) sum = reached(sum, i == 0 ? 1 : 0);
        for (int i = 0; i < 999; i++) sum += missed(i, 0);
        System.out.println(sum);
    }
}
