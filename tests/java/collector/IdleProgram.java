// A program that stops allocating still has its dead objects found, and gets their memory back.
// @options -Xmx400m
// @rvm-options --log=gc
// @modes default
// @expect all Young \(end of marking\)
public class IdleProgram {
    public static void main(String[] args) throws Exception {
        Garbage garbage = new Garbage();
        for (int i = 0; i < 150; i++) garbage.strong.add(new byte[1 << 20]);
        System.gc();
        garbage.strong.clear();
        while (!garbage.hasGone() || Runtime.getRuntime().totalMemory() > 120 << 20) Thread.sleep(100);
        garbage.reportSurvivors();
    }
}
