import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

// Digests and ciphers that are done in pieces give the right result.
// @modes default
public class LongDigests {
    public static void main(String[] args) throws Exception {
        byte[] input = new byte[600_003];
        for (int i = 0; i < input.length; i++) input[i] = (byte) (i * i >> 7);
        for (String algorithm : List.of("MD5", "SHA-1", "SHA-256", "SHA-512")) {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            digest.update(input, 3, input.length - 3);
            System.out.println(algorithm + " " + Arrays.hashCode(digest.digest()));
        }
        SecretKeySpec key = new SecretKeySpec(input, 100, 16, "AES");
        for (String mode : List.of("CBC", "CTR", "GCM")) {
            Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
            byte[] nonce = Arrays.copyOf(input, 16);
            cipher.init(Cipher.ENCRYPT_MODE, key, mode.equals("GCM") ? new GCMParameterSpec(128, nonce) : new IvParameterSpec(nonce));
            System.out.println(mode + " " + Arrays.hashCode(cipher.doFinal(input, 3, input.length - 3)));
        }
    }
}
