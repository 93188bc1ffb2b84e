// Each function of Math is as close to the exact value as it promises, before and after its caller is compiled.
// The arguments are a seed and the number of random inputs for each function.
// @arguments 1 25
// @long-arguments 2 3000
// @modes interpreted threshold1 default optimised
import static java.math.BigDecimal.*;

import java.math.*;
import java.util.Random;
import java.util.function.*;

public class MathAccuracy {
    static final MathContext DIGITS = new MathContext(60);
    static final BigDecimal TWO = valueOf(2), NEGLIGIBLE = ONE.movePointLeft(55);
    static final BigDecimal PI = atan(ONE).multiply(valueOf(4)), LN_10 = log(TEN);
    static Random random;
    static int count;

    static BigDecimal exp(BigDecimal x) {
        BigDecimal small = x.divide(valueOf(4096), DIGITS), sum = ONE, term = ONE;
        for (int n = 1; term.abs().compareTo(NEGLIGIBLE) > 0; n++) {
            term = term.multiply(small).divide(valueOf(n), DIGITS);
            sum = sum.add(term, DIGITS);
        }
        return sum.pow(4096, DIGITS);
    }

    /** Halley's method triples the correct digits in each step. */
    static BigDecimal log(BigDecimal x) {
        BigDecimal y = new BigDecimal(StrictMath.log(x.doubleValue())), power = exp(y);
        return y.add(TWO.multiply(x.subtract(power, DIGITS)).divide(x.add(power, DIGITS), DIGITS), DIGITS);
    }

    /** The Taylor series of the sine from its first term, or of the cosine from its zeroth. */
    static BigDecimal series(BigDecimal x, int first) {
        BigDecimal term = x.pow(first), sum = term, square = x.multiply(x, DIGITS).negate();
        for (int n = first + 2; term.abs().compareTo(NEGLIGIBLE) > 0; n += 2) {
            term = term.multiply(square).divide(valueOf(n * (n - 1)), DIGITS);
            sum = sum.add(term, DIGITS);
        }
        return sum;
    }

    static BigDecimal sin(BigDecimal x) { return series(x.remainder(PI.multiply(TWO)), 1); }
    static BigDecimal cos(BigDecimal x) { return series(x.remainder(PI.multiply(TWO)), 0); }
    static BigDecimal sinh(BigDecimal x) { return exp(x).subtract(exp(x.negate()), DIGITS).divide(TWO); }
    static BigDecimal cosh(BigDecimal x) { return exp(x).add(exp(x.negate()), DIGITS).divide(TWO); }
    static BigDecimal asin(BigDecimal x) { return atan(x.divide(ONE.subtract(x.pow(2)).sqrt(DIGITS), DIGITS)); }

    /** One step of Newton's method on sin y - x cos y also triples them. */
    static BigDecimal atan(BigDecimal x) {
        BigDecimal y = new BigDecimal(StrictMath.atan(x.doubleValue())), sin = series(y, 1), cos = series(y, 0);
        return y.subtract(sin.subtract(x.multiply(cos)).divide(cos.add(x.multiply(sin)), DIGITS), DIGITS);
    }

    static void judge(String call, double result, BigDecimal exact, double allowedUlps) {
        double ulps = new BigDecimal(result).subtract(exact).abs().divide(new BigDecimal(Math.ulp(exact.doubleValue())), DIGITS).doubleValue();
        if (ulps > allowedUlps) System.out.println(call + " is off by " + ulps + " ulp");
    }

    /** Half of the inputs are spread over the range, and half lie towards its low end. */
    static double pick(double low, double high) {
        return low + (high - low) * Math.scalb(random.nextDouble(), random.nextBoolean() ? 0 : -random.nextInt(30));
    }

    static void check(String name, DoubleUnaryOperator function, UnaryOperator<BigDecimal> exact, double low, double high, double ulps) {
        for (int i = 0; i < count; i++) {
            double x = pick(low, high);
            judge(name + " " + x, function.applyAsDouble(x), exact.apply(new BigDecimal(x)), ulps);
        }
        System.out.println("checked " + name);
    }

    static void checkBinary(String name, DoubleBinaryOperator function, BinaryOperator<BigDecimal> exact, double ulps) {
        for (int i = 0; i < count; i++) {
            double x = pick(0, 100), y = pick(-30, 30);
            judge(name + " " + x + " " + y, function.applyAsDouble(x, y), exact.apply(new BigDecimal(x), new BigDecimal(y)), ulps);
        }
        System.out.println("checked " + name);
    }

    public static void main(String[] args) {
        random = new Random(Long.parseLong(args[0]));
        count = Integer.parseInt(args[1]);
        check("sin", Math::sin, MathAccuracy::sin, 0, 1e9, 1);
        check("cos", Math::cos, MathAccuracy::cos, 0, -1e9, 1);
        check("tan", Math::tan, x -> sin(x).divide(cos(x), DIGITS), 0, 1e9, 1);
        check("asin", Math::asin, MathAccuracy::asin, 0, 1, 1);
        check("acos", Math::acos, x -> PI.divide(TWO).subtract(asin(x)), 1, -1, 1);
        check("atan", Math::atan, MathAccuracy::atan, 0, 1000, 1);
        check("exp", Math::exp, MathAccuracy::exp, 0, 709, 1);
        check("exp", Math::exp, MathAccuracy::exp, 0, -744, 1);
        check("expm1", Math::expm1, x -> exp(x).subtract(ONE), 0, 50, 1);
        check("log", Math::log, MathAccuracy::log, 1, 0, 1);
        check("log", Math::log, MathAccuracy::log, 1, 1e9, 1);
        check("log10", Math::log10, x -> log(x).divide(LN_10, DIGITS), 1.5, 2, 1);
        check("log10", Math::log10, x -> log(x).divide(LN_10, DIGITS), 0, 1e6, 1);
        check("log1p", Math::log1p, x -> log(x.add(ONE)), 0, 100, 1);
        check("sqrt", Math::sqrt, x -> x.sqrt(DIGITS), 0, 1e9, 0.5);
        check("cbrt", Math::cbrt, x -> exp(log(x).divide(valueOf(3), DIGITS)), 0, 1e9, 1);
        check("sinh", Math::sinh, MathAccuracy::sinh, 0, 100, 2.5);
        check("cosh", Math::cosh, MathAccuracy::cosh, 0, 100, 2.5);
        check("tanh", Math::tanh, x -> sinh(x).divide(cosh(x), DIGITS), 0, 20, 2.5);
        checkBinary("pow", Math::pow, (x, y) -> exp(y.multiply(log(x))), 1);
        checkBinary("hypot", Math::hypot, (x, y) -> x.pow(2).add(y.pow(2)).sqrt(DIGITS), 1);
        checkBinary("atan2", (x, y) -> Math.atan2(y, x), (x, y) -> atan(y.divide(x, DIGITS)), 2);
        checkBinary("fma", (x, y) -> Math.fma(x, y, 1), (x, y) -> x.multiply(y).add(ONE), 0.5);

        // Inputs that C libraries and simple argument reductions get wrong.
        judge("log10", Math.log10(1.7013526445428617), new BigDecimal("0.2307943404825539435503830633"), 1);
        judge("sin", Math.sin(1e22), new BigDecimal("-0.8522008497671888017727058937530"), 1);
        judge("cos", Math.cos(1e22), new BigDecimal("0.5232147853951389454975944733847"), 1);

        for (int n = 0; n <= 22; n++) judge("log10 1e" + n, Math.log10(TEN.pow(n).doubleValue()), valueOf(n), 0);
        for (int n = -1074; n <= 1023; n++) if (Math.pow(2, n) != Math.scalb(1.0, n)) System.out.println("pow 2 " + n + " is inexact");
        for (long base = -40; base <= 40; base++) {
            long power = 1;
            for (int n = 0; n < 54 && Math.abs(power) < 1L << 53; n++, power *= base)
                if (Math.pow(base, n) != power) System.out.println("pow " + base + " " + n + " is inexact");
        }
    }
}
