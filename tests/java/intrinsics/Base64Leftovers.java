import java.util.Arrays;
import java.util.Base64;

// A decoding that fails has written the groups before the bad symbol, and nothing after them.
// @options -XX:+UnlockDiagnosticVMOptions -XX:-UseBASE64Intrinsics
public class Base64Leftovers {
    public static void main(String[] args) {
        for (int groups : new int[] {8, 127, 128, 512, 513, 1500}) {
            for (int at : new int[] {4, 9, 2 * groups, 4 * groups - 5}) {
                byte[] text = "AQID".repeat(groups).getBytes(), target = new byte[3 * groups];
                text[at] = '*';
                try {
                    System.out.println(Base64.getDecoder().decode(text, target));
                } catch (IllegalArgumentException e) {
                    System.out.println(e.getMessage() + " " + Arrays.hashCode(target));
                }
            }
        }
    }
}
