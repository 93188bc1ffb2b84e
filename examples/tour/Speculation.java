/** An object that escapes only on a path which the warm-up never takes. */
public class Speculation {
    record Point(int x, int y) {}

    static Point outlier;

    static int distance(int x, int y) {
        Point point = new Point(x, y);
        if (x < 0) {
            outlier = point;
        }
        return Math.abs(point.x()) + Math.abs(point.y());
    }

    public static void main(String[] args) {
        for (String word : args) {
            int x = Integer.parseInt(word);
            for (int y = 0; y < 750; y++) {
                distance(x, y);
                distance(x, -y);
            }
        }
        System.out.println(outlier);
    }
}
