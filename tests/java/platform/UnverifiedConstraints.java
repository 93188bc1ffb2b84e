// Loader constraints do not depend on the verifier.
// @options -noverify
// @modes default cached
public class UnverifiedConstraints {
    public static void main(String[] args) throws Exception {
        LoaderConstraints.main(args);
    }
}
