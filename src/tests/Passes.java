/** A method for each pass of the optimiser, named after it, that shows what the pass is for. */
class Passes {
    static final class Point {
        int x, y;
    }

    static Point escaped;
    int scale = 3;

    /** The point is allocated only on the path that stores it, and its lock goes. */
    static int escape(int x, int y) {
        Point point = new Point();
        synchronized (point) {
            point.x = x;
            point.y = y;
        }
        if (x == 7) escaped = point;
        return x + y;
    }

    /** The null check, the load and the square move before the loop. */
    static int hoist(Passes from, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum ^= i + from.scale * from.scale;
        return sum;
    }

    /** Checks of the first and the last index replace one in each iteration. */
    static int ranges(int[] values, int count) {
        int hash = 0;
        for (int i = 0; i < count; i++) hash = hash * 31 + values[i];
        return hash;
    }

    /** A branch that goes either way becomes a conditional move. */
    static int selects(int x, int y) {
        int chosen = (x & 1) == 0 ? y + 1 : x;
        return chosen * y;
    }

    /** A loop over vectors comes first, and leaves the last few elements to the original. */
    static void vectorise(int[] values, int step) {
        for (int i = 0; i < values.length; i++) values[i] += step;
    }

    /** The first loop vanishes, and the second gets a copy that does four iterations at a time. */
    static int unroll(int x, int count) {
        for (int i = 0; i < 3; i++) x = x * x + i;
        for (int i = 0; i < count; i++) x = x * 31 + i;
        return x;
    }

    static void run() {
        int[] values = new int[40];
        for (int i = 0; i < 20; i++) {
            escape(i, i);
            hoist(new Passes(), 40);
            ranges(values, 40);
            selects(i, i);
            vectorise(values, i);
            unroll(i, 40);
        }
    }
}
