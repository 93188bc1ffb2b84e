/** An exception pops frames until one has a handler for it. */
public class Exceptions {
    static int divide(int a, int b) {
        return a / b;
    }

    static int orZero(int a, int b) {
        try {
            return divide(a, b);
        } catch (ArithmeticException e) {
            return 0;
        }
    }

    public static void main(String[] args) {
        System.out.println(orZero(7, 0));
    }
}
