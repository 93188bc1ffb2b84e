/** One call site meets more and more classes of receiver. */
public class Caches {
    interface Shape {
        int corners();
    }

    record Circle() implements Shape { public int corners() { return 0; } }

    record Triangle() implements Shape { public int corners() { return 3; } }

    record Square() implements Shape { public int corners() { return 4; } }

    record Pentagon() implements Shape { public int corners() { return 5; } }

    record Hexagon() implements Shape { public int corners() { return 6; } }

    static int count(Shape... shapes) {
        int corners = 0;
        for (Shape shape : shapes) {
            corners += shape.corners();
        }
        return corners;
    }

    public static void main(String[] args) {
        System.out.println(count(new Circle(), new Triangle(), new Square(), new Pentagon(), new Hexagon()));
    }
}
