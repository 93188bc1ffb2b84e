/** A frame's local slots and operand stack. */
public class Frames {
    static int add() {
        int a = 100;
        int b = 200;
        return a + b;
    }

    static long scale(long value, int factor) {
        return value * factor;
    }

    public static void main(String[] args) {
        long scaled = scale(5, add());
        System.out.println(scaled);
    }
}
