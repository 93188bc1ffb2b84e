import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicReferenceArray;

// Threads keep moving the only reference to an old object, by every kind of store, while the old space is marked.
// @options -Xmx128m
// @arguments 4 60000
// @long-arguments 200 2000000
// @modes default marking marking-stressed optimised-marking
public class HiddenReferences {
    static final class Item {
        final int number;
        final long[] payload;
        Item next;

        Item(int number, int size) {
            this.number = number;
            Arrays.fill(payload = new long[size], number);
        }

        int check() {
            for (long word : payload) if (word != number) throw new AssertionError("item " + number + " is damaged");
            return number;
        }
    }

    static final class Worker extends Thread {
        static final int SLOTS = 1500;
        final SplittableRandom random;
        final int steps;
        Item[] items = new Item[SLOTS];
        final AtomicReferenceArray<Item> atomics = new AtomicReferenceArray<>(64);
        final Map<Item, String> weak = new WeakHashMap<>();
        long sum;

        Worker(int seed, int steps) {
            random = new SplittableRandom(seed);
            this.steps = steps;
        }

        Item fresh() {
            int size = random.nextInt(2000) == 0 ? 5000 + random.nextInt(5000) : random.nextInt(random.nextInt(20) == 0 ? 100 : 8);
            return new Item(random.nextInt(), size);
        }

        @Override
        public void run() {
            Arrays.setAll(items, index -> fresh());
            for (int index = 0; index < atomics.length(); index++) atomics.set(index, fresh());
            Item held = fresh();
            for (int step = 0; step < steps; step++) {
                int index = random.nextInt(SLOTS);
                Item item = items[index];
                switch (random.nextInt(8)) {
                    case 0 -> items[index] = fresh();
                    case 1 -> {
                        items[index] = held;
                        held = item;
                    }
                    case 2 -> items[index] = atomics.getAndSet(index % atomics.length(), item);
                    case 3 -> {
                        items[index] = item.next == null ? fresh() : item.next;
                        item.next = null;
                        held.next = item;
                    }
                    case 4 -> {
                        int count = Math.min(random.nextInt(200), SLOTS - 1 - index);
                        System.arraycopy(items, index + 1, items, index, count);
                        items[index + count] = item;
                    }
                    case 5 -> {
                        Reference<Item> soft = new SoftReference<>(item);
                        items[index] = item = null;
                        sum += fresh().check();
                        items[index] = soft.get();
                    }
                    case 6 -> {
                        String name = ("item " + item.number).intern(), earlier = weak.put(item, name);
                        if (earlier != null && earlier != name) throw new AssertionError(name + " was interned twice");
                    }
                    default -> {
                        if (step % 500 == 0) items = items.clone();
                        sum += item.check() + held.check() + new int[200].length;
                    }
                }
            }
            for (Item item : items) for (; item != null; item = item.next) sum += item.check();
        }
    }

    public static void main(String[] args) throws Exception {
        Worker[] workers = new Worker[Integer.parseInt(args[0])];
        Arrays.setAll(workers, seed -> new Worker(seed, Integer.parseInt(args[1])));
        for (Worker worker : workers) worker.start();
        for (Worker worker : workers) {
            worker.join();
            System.out.println(worker.sum);
        }
    }
}
