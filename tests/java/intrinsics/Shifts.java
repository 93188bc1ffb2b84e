// BigInteger's shifts, by every distance up to two digits, into new arrays and in place.
import java.math.BigInteger;
import java.util.Random;

public class Shifts {
    public static void main(String[] args) {
        var random = new Random(2);
        for (int bits = 1; bits < 1400; bits += 29) {
            BigInteger number = new BigInteger(bits, random).setBit(bits - 1);
            long sum = 0;
            for (int distance = 0; distance <= 65; distance++) {
                if (!number.shiftLeft(distance).shiftRight(distance).equals(number)) throw new AssertionError(bits);
                sum = sum * 31 + number.shiftLeft(distance).hashCode() + number.negate().shiftRight(distance).hashCode();
            }
            // These two shift in place.
            System.out.println(sum + " " + number.pow(2).hashCode() + " " + number.modPow(BigInteger.TEN, number.shiftRight(3).setBit(0)).hashCode());
        }
    }
}
