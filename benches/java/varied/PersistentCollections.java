// Immutable lists and balanced trees, updated by copying paths and traversed with generic lambdas.
import java.util.Comparator;
import java.util.Optional;
import java.util.function.*;

public final class PersistentCollections {
    private static final int BATCHES = 160;
    private static final int BATCH_SIZE = 500;
    private static final int ACCOUNTS = 2000;

    /** A list. The empty one is null. */
    record Cons<T>(T head, Cons<T> tail) {
        static <T, R> R fold(Cons<T> list, R start, BiFunction<R, T, R> step) {
            R result = start;
            for (Cons<T> rest = list; rest != null; rest = rest.tail) {
                result = step.apply(result, rest.head);
            }
            return result;
        }

        static <T> Cons<T> reverse(Cons<T> list) {
            return fold(list, null, (Cons<T> done, T item) -> new Cons<>(item, done));
        }

        static <T, R> Cons<R> map(Cons<T> list, Function<T, R> change) {
            return reverse(fold(list, null, (Cons<R> done, T item) -> new Cons<>(change.apply(item), done)));
        }

        static <T> Cons<T> filter(Cons<T> list, Predicate<T> isWanted) {
            return reverse(fold(list, null, (Cons<T> done, T item) -> isWanted.test(item) ? new Cons<>(item, done) : done));
        }
    }

    /** A node of an AVL tree. */
    record Node<K, V>(K key, V value, Node<K, V> left, Node<K, V> right, int height) {
        static int heightOf(Node<?, ?> node) { return node == null ? 0 : node.height; }

        Node<K, V> with(Node<K, V> newLeft, Node<K, V> newRight) {
            return new Node<>(key, value, newLeft, newRight, 1 + Math.max(heightOf(newLeft), heightOf(newRight)));
        }

        int lean() { return heightOf(right) - heightOf(left); }
        Node<K, V> rotateLeft() { return right.with(with(left, right.left), right.right); }
        Node<K, V> rotateRight() { return left.with(left.left, with(left.right, right)); }

        Node<K, V> balanced() {
            if (lean() > 1) {
                return (right.lean() < 0 ? with(left, right.rotateRight()) : this).rotateLeft();
            }
            if (lean() < -1) {
                return (left.lean() > 0 ? with(left.rotateLeft(), right) : this).rotateRight();
            }
            return this;
        }
    }

    record Tree<K, V>(Comparator<K> order, Node<K, V> root) {
        Optional<V> get(K key) {
            Node<K, V> node = root;
            while (node != null) {
                int side = order.compare(key, node.key);
                if (side == 0) {
                    return Optional.of(node.value);
                }
                node = side < 0 ? node.left : node.right;
            }
            return Optional.empty();
        }

        Tree<K, V> merge(K key, V value, BinaryOperator<V> combine) {
            return new Tree<>(order, merge(root, key, value, combine));
        }

        private Node<K, V> merge(Node<K, V> node, K key, V value, BinaryOperator<V> combine) {
            if (node == null) {
                return new Node<>(key, value, null, null, 1);
            }
            int side = order.compare(key, node.key);
            if (side == 0) {
                return new Node<>(key, combine.apply(node.value, value), node.left, node.right, node.height);
            }
            if (side < 0) {
                return node.with(merge(node.left, key, value, combine), node.right).balanced();
            }
            return node.with(node.left, merge(node.right, key, value, combine)).balanced();
        }
    }

    record Payment(int account, long amount) {}

    static long settle(Harness.Rng rng) {
        Tree<Integer, Long> balances = new Tree<>(Comparator.<Integer>naturalOrder(), null);
        long checksum = 0;
        for (int batch = 0; batch < BATCHES; batch++) {
            Cons<Payment> payments = null;
            for (int i = 0; i < BATCH_SIZE; i++) {
                payments = new Cons<>(new Payment(rng.nextInt(ACCOUNTS), rng.nextInt(1000) - 400), payments);
            }
            Tree<Integer, Long> before = balances;
            Cons<Payment> covered = Cons.filter(payments, it -> before.get(it.account).orElse(0L) + it.amount >= 0);
            Cons<Payment> charged = Cons.map(covered, it -> new Payment(it.account, it.amount - Math.abs(it.amount) / 50));
            Tree<Integer, Long> after = Cons.fold(charged, before, (tree, it) -> tree.merge(it.account, it.amount, Long::sum));
            checksum = Harness.mix(checksum, Cons.fold(charged, 0L, (sum, it) -> sum + it.amount));
            // Every fifth batch is rolled back, which costs nothing.
            balances = batch % 5 == 4 ? before : after;
        }
        return checksum;
    }

    public static void main(String[] args) {
        Harness.Rng rng = new Harness.Rng(Harness.seed(args));
        Harness.run(args, () -> settle(rng));
    }
}
