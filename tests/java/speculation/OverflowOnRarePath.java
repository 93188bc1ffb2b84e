// Hot code takes a rare path at the very end of the stack, where its inlined frames and their objects need room.
// @options -Xss512k
// @rvm-options --log=jit
// @modes threshold1 default optimised optimised-stressed
// @expect optimised-stressed deoptimised OverflowOnRarePath\.work\(.* at OverflowOnRarePath\.leaf\(
public class OverflowOnRarePath {
    static final class Link {
        final int number;
        final Link previous;
        Link(int number, Link previous) { this.number = number; this.previous = previous; }
    }

    static final Object LOCK = new Object();
    static Link escaped;
    static int entered, left, damaged;

    static int leaf(Link link, int path) {
        synchronized (link) {
            // Each path is new once, so each can send the code back to the interpreter.
            switch (path) {
                case 1 -> escaped = link;
                case 2 -> escaped = new Link(link.number, link.previous);
                case 3 -> escaped = link.previous.previous == null ? link : null;
                default -> {}
            }
            return link.number - link.previous.number;
        }
    }

    static int middle(Link link, int path) {
        long a = link.number, b = a * 3, c = b * 5, d = c * 7;
        return leaf(new Link(link.number + 1, link), path) + (int) (d - 105 * a);
    }

    static int work(int number, int path) {
        Link link = new Link(number, null);
        synchronized (LOCK) {
            entered++;
            try {
                return middle(link, path);
            } finally {
                left++;
                if (link.number != number) damaged++;
            }
        }
    }

    /** After the overflow, each frame on the way back tries the rare path, until one has the room. */
    static int dive(int depth, int limit, int path) {
        if (depth == limit) return work(depth, 0);
        try {
            return dive(depth + 1, limit, path);
        } catch (StackOverflowError e) {
            return work(depth, path);
        }
    }

    public static void main(String[] args) {
        for (int path = 1; path <= 3; path++) {
            Hot.warm(i -> dive(0, 3, 0));
            escaped = null;
            Hot.show("result", dive(0, -1, path));
            Hot.show("objects whole", escaped.number == escaped.previous.number + 1 && damaged == 0);
            Hot.show("finally blocks ran", entered == left);
            Hot.show("still locked", Thread.holdsLock(LOCK) || Thread.holdsLock(escaped));
        }
    }
}
