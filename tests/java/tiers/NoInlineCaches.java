// With the caches switched off, calls still reach the right methods.
// @rvm-options --no-inline-caches --stats
// @expect all ^rvm: inline caches: 0 monomorphic, 0 polymorphic
public class NoInlineCaches {
    public static void main(String[] args) {
        CacheStates.main(args);
    }
}
