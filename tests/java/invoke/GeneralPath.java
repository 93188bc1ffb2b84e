// The JDK's own bootstraps and linkers give the same results as the VM's shortcuts.
// @rvm-options -Drvm.invoke.shortcuts=false
public class GeneralPath {
    public static void main(String[] args) throws Throwable {
        LambdaShapes.main(args);
        ConcatShapes.main(args);
        RecordMethods.main(args);
        HandleSites.main(args);
    }
}
