/** Work for both tiers: a hot loop, recursion, interface calls and allocation. Try it with `rvm --compare`. */
public class Main {
    interface Shape {
        double area();
    }

    record Circle(double radius) implements Shape {
        public double area() { return Math.PI * radius * radius; }
    }

    record Square(double side) implements Shape {
        public double area() { return side * side; }
    }

    static int countPrimesBelow(int limit) {
        boolean[] composite = new boolean[limit];
        int count = 0;
        for (int n = 2; n < limit; n++) {
            if (composite[n]) continue;
            count++;
            for (int multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = true;
        }
        return count;
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static double totalArea(int shapes) {
        double total = 0;
        for (int i = 0; i < shapes; i++) {
            Shape shape = i % 2 == 0 ? new Circle(i % 10) : new Square(i % 10);
            total += shape.area();
        }
        return total;
    }

    public static void main(String[] args) {
        System.out.println("primes below five million: " + countPrimesBelow(5_000_000));
        System.out.println("fibonacci(35): " + fibonacci(35));
        System.out.println("area of five million shapes: " + Math.round(totalArea(5_000_000)));
    }
}
