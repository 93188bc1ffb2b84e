// The methods that ObjectMethods gives a record, and the order in which they visit its components.
public class RecordMethods {
    record Empty() {}
    record All(boolean z, byte b, char c, short s, int i, long l, float f, double d, String t, Object o) {}
    record Pair<T>(T first, T zw\u00f6lf) {}

    static class Noisy {
        final String name;
        Noisy(String name) { this.name = name; }
        public boolean equals(Object other) { System.out.println("equals " + name); return true; }
        public int hashCode() { System.out.println("hashCode " + name); return name.length(); }
        public String toString() { System.out.println("toString " + name); return null; }
    }

    static All all(int changed) {
        return new All(changed == 0, (byte) (changed == 1 ? 1 : -1), changed == 2 ? 'c' : '\uffff', (short) (changed == 3 ? 1 : -1),
            changed == 4 ? 1 : 2, changed == 5 ? 1L << 40 : 0, changed == 6 ? 1 : Float.NaN, changed == 7 ? 0.0 : -0.0,
            changed == 8 ? null : "%s", changed == 9 ? 1 : null);
    }

    public static void main(String[] args) {
        record Local(int x) {}
        for (int i = 0; i <= 10; i++) {
            All changed = all(i);
            Report.of("all", () -> changed + " " + changed.hashCode() + changed.equals(all(10)) + all(10).equals(changed));
        }
        Report.of("empty", () -> new Empty() + " " + new Empty().hashCode() + new Empty().equals(new Empty()));
        Report.of("others", () -> new Local(1) + " " + new Local(1).equals(null) + new Local(1).equals(new Empty()));
        var noisy = new Pair<>(new Noisy("a"), new Noisy("bb"));
        Report.of("order", () -> noisy.toString() + noisy.hashCode() + noisy.equals(noisy) + noisy.equals(new Pair<>(1, 2)));
    }
}
