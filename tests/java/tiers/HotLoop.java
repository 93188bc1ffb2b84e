// A loop in a method that is called once moves to compiled code while it runs.
// @rvm-options --log=jit --stats
// @expect default compiled HotLoop\.main
// @expect default ^rvm: on-stack replacements: [1-9]
// @expect interpreted ^rvm: on-stack replacements: 0$
public class HotLoop {
    public static void main(String[] args) {
        long sum = 0;
        double product = 1;
        StringBuilder marks = new StringBuilder();
        for (int i = 1; i < 2_000_000; i++) {
            sum += i ^ (sum >>> 7);
            product *= 1 + 1.0 / i;
            if (i % 500_000 == 0) marks.append(i).append(' ');
        }
        System.out.println(marks.append(sum).append(' ').append(product));
    }
}
