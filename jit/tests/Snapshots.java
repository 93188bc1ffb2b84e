// Each method of Snapshots has its expected code, for both CPUs, in snapshots/.
class Snapshots {
    static long sumArray(int[] values) {
        long sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }

    static int divide(int a, int b) {
        return a / 10 + a % 8 + a / b;
    }

    static int compareAndConvert(double a, float b) {
        return a < b ? (int) a : (int) b << (int) a;
    }

    static int select(int key) {
        return switch (key) {
            case 1, 3 -> 10;
            case 2, 4, 6 -> key;
            default -> 0;
        };
    }

    static Node allocateAndInline(Node next) {
        return new Node(next.value() + 1, next);
    }

    static int branchOnPredicate(int a, int b) {
        return less(a, b) ? a : b - 1;
    }

    static boolean less(int a, int b) {
        return a < b;
    }

    static void publish(Node node) {
        node.ready = node.next.ready;
    }

    static int callInterface(Object shape) {
        return shape instanceof Shape s ? s.area() : 0;
    }

    static void storeElement(Object[] array, int index, Object value) {
        array[index] = (Node) value;
    }

    static int recover(Shape shape, int fallback) {
        try {
            return shape.area();
        } catch (Failure e) {
            return fallback;
        }
    }

    synchronized int lock(int value) {
        return value;
    }

    static void unresolved(int value) {
        System.out.println(value);
    }
}

class Node {
    final int value;
    final Node next;
    volatile Node ready;

    Node(int value, Node next) {
        this.value = value;
        this.next = next;
    }

    int value() {
        return value;
    }
}

interface Shape {
    int area();
}

class Failure extends RuntimeException {}
