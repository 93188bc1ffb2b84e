import java.util.Arrays;

/** Prints what an action returns, or what it throws and from where. */
class Report {
    interface Action { Object run() throws Throwable; }

    static void of(String label, Action action) {
        try {
            System.out.println(label + ": " + escape(String.valueOf(action.run())));
        } catch (Throwable thrown) {
            var frames = Arrays.stream(thrown.getStackTrace()).limit(2).map(StackTraceElement::getMethodName).toList();
            System.out.println(label + " threw " + escape(thrown.toString()).replaceAll("(\\$\\d+)?/0x\\w+", "") + " in " + frames);
        }
    }

    static String escape(String text) {
        var escaped = new StringBuilder();
        text.chars().forEach(c -> escaped.append(c >= ' ' && c < 127 ? Character.toString(c) : "\\" + Integer.toHexString(c)));
        return escaped.toString();
    }
}
