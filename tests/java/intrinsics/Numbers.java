// Big integers of odd and even lengths with long carries, and the special cases of Math.
import java.math.BigInteger;
import java.util.*;
import java.util.function.DoubleUnaryOperator;

public class Numbers {
    public static void main(String[] args) {
        var random = new Random(2);
        for (int bits = 1; bits < 2700; bits += 1 + bits / 8) {
            BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE), any = new BigInteger(bits, random);
            BigInteger other = new BigInteger(1 + random.nextInt(2 * bits), random), power = new BigInteger(40, random);
            var results = List.of(ones.multiply(ones), ones.multiply(any), any.multiply(other), any.pow(2), any.pow(3),
                other.modPow(power, ones), other.modPow(power, any.setBit(0)), ones.modPow(power, any.add(BigInteger.TWO)));
            System.out.println(bits + " " + results.stream().map(BigInteger::hashCode).toList());
        }
        double[] special = {0.0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2, 2.5, -3, 10, 1e22, Double.MIN_VALUE, Double.MAX_VALUE,
            Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};
        for (double x : special) {
            var line = new StringBuilder();
            for (DoubleUnaryOperator exact : List.<DoubleUnaryOperator>of(Math::sqrt, Math::floor, Math::ceil, Math::rint, StrictMath::sqrt,
                    StrictMath::floor, StrictMath::ceil, StrictMath::rint, StrictMath::sin, StrictMath::log, StrictMath::atan))
                line.append(exact.applyAsDouble(x)).append(' ');
            // These may differ in their last bit.
            for (DoubleUnaryOperator close : List.<DoubleUnaryOperator>of(Math::sin, Math::cos, Math::tan, Math::exp, Math::log, Math::log10))
                line.append((float) close.applyAsDouble(x)).append(' ');
            for (double y : special)
                line.append((float) Math.pow(x, y)).append(' ').append(Math.fma(x, y, -0.1)).append(' ').append(Math.fma((float) x, 0.1f, (float) y)).append(' ');
            System.out.println(line);
        }
        for (int power = 0; power <= 22; power++) System.out.println(Math.pow(10, power) + " " + Math.pow(-3, power) + " " + Math.log10(Math.pow(10, power)));
    }
}
