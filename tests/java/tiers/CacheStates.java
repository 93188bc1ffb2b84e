// Each call site's inline cache reaches the state that its receivers call for, and goes no further.
// @rvm-options --log=ic
// @expect all CacheStates\.one\(.*@\d+ is monomorphic
// @forbid all CacheStates\.one\(.*@\d+ is (poly|mega)morphic
// @expect all CacheStates\.two\(.*@\d+ is polymorphic
// @forbid all CacheStates\.two\(.*@\d+ is megamorphic
// @expect all CacheStates\.many\(.*@\d+ is megamorphic
// @expect all CacheStates\.manyVirtual\(.*@\d+ is megamorphic
public class CacheStates {
    interface Sided { int sides(); }
    abstract static class Shape implements Sided { public abstract int sides(); }

    static int one(Sided shape) { return shape.sides(); }
    static int two(Shape shape) { return shape.sides(); }
    static int many(Sided shape) { return shape.sides(); }
    static int manyVirtual(Shape shape) { return shape.sides(); }

    public static void main(String[] args) {
        Shape[] shapes = {
            new Shape() { public int sides() { return 3; } }, new Shape() { public int sides() { return 4; } },
            new Shape() { public int sides() { return 5; } }, new Shape() { public int sides() { return 6; } },
            new Shape() { public int sides() { return 7; } }, new Shape() { public int sides() { return 8; } },
            new Shape() { public int sides() { return 9; } }, new Shape() { public int sides() { return 10; } },
            new Shape() { public int sides() { return 11; } }, new Shape() { public int sides() { return 12; } },
        };
        long sum = 0;
        for (int i = 0; i < 5000; i++) {
            Shape any = shapes[i % shapes.length];
            sum = sum * 31 + one(shapes[0]) + two(shapes[i % 2]) + many(any) + manyVirtual(any);
        }
        System.out.println(sum);
    }
}
