// Modular powers as RSA needs them, long products, division and conversion to decimal.
import java.math.BigInteger;
import java.util.Random;

public final class BigIntegers {
    public static void main(String[] args) {
        int rounds = Harness.size(args);
        Random random = new Random(Harness.seed(args));
        Harness.run(args, () -> {
            long checksum = 0;
            for (int round = 0; round < rounds; round++) {
                BigInteger modulus = new BigInteger(2048, random).setBit(0);
                BigInteger power = new BigInteger(2040, random).modPow(new BigInteger(2048, random), modulus);
                BigInteger factorial = BigInteger.ONE;
                for (int i = 2; i < 4000; i++) factorial = factorial.multiply(BigInteger.valueOf(i));
                checksum = Harness.mix(checksum, factorial.pow(2).divide(power.setBit(0)).toString().hashCode());
            }
            return checksum;
        });
    }
}
