// A discrete-event simulation of an exchange: a priority queue of events, and a TreeMap of price levels for each side.
import java.util.*;

public final class OrderBook {
    private static final int TRADERS = 300;
    private static final int EVENTS = 80_000;

    enum Side {
        BUY, SELL;

        Side opposite() { return this == BUY ? SELL : BUY; }
        boolean accepts(int limit, int price) { return this == BUY ? price <= limit : price >= limit; }
    }

    static final class Order {
        final Side side;
        final int price;
        int quantity;

        Order(Side side, int price, int quantity) {
            this.side = side;
            this.price = price;
            this.quantity = quantity;
        }
    }

    record Event(long time, long sequence, Runnable action) {}

    private final PriorityQueue<Event> events = new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::sequence));
    private final Map<Side, TreeMap<Integer, Deque<Order>>> books = new EnumMap<>(Side.class);
    private final NavigableMap<Long, Integer> volumeByPeriod = new TreeMap<>();
    private final Harness.Rng rng;
    private long now;
    private long sequence;
    private int lastPrice = 10_000;

    OrderBook(Harness.Rng rng) {
        this.rng = rng;
        books.put(Side.BUY, new TreeMap<>(Comparator.reverseOrder()));
        books.put(Side.SELL, new TreeMap<>());
    }

    void after(int delay, Runnable action) {
        events.add(new Event(now + delay, sequence++, action));
    }

    void trade() {
        Side side = rng.nextInt(2) == 0 ? Side.BUY : Side.SELL;
        int margin = rng.nextInt(120) - 25;
        Order order = new Order(side, side == Side.BUY ? lastPrice - margin : lastPrice + margin, 1 + rng.nextInt(100));
        match(order);
        if (order.quantity > 0) {
            books.get(side).computeIfAbsent(order.price, price -> new ArrayDeque<>()).add(order);
            after(500 + rng.nextInt(3000), () -> cancel(order));
        }
        after(1 + rng.nextInt(1000), this::trade);
    }

    void match(Order order) {
        TreeMap<Integer, Deque<Order>> book = books.get(order.side.opposite());
        while (order.quantity > 0) {
            Map.Entry<Integer, Deque<Order>> best = book.firstEntry();
            if (best == null || !order.side.accepts(order.price, best.getKey())) {
                return;
            }
            Order resting = best.getValue().peek();
            int quantity = Math.min(order.quantity, resting.quantity);
            order.quantity -= quantity;
            resting.quantity -= quantity;
            lastPrice = resting.price;
            volumeByPeriod.merge(now / 200, quantity, Integer::sum);
            if (resting.quantity == 0) {
                remove(resting);
            }
        }
    }

    void cancel(Order order) {
        if (order.quantity > 0) {
            remove(order);
        }
    }

    void remove(Order order) {
        Deque<Order> level = books.get(order.side).get(order.price);
        level.remove(order);
        if (level.isEmpty()) {
            books.get(order.side).remove(order.price);
        }
    }

    long simulate() {
        for (int i = 0; i < TRADERS; i++) {
            after(i, this::trade);
        }
        long checksum = 0;
        for (int i = 0; i < EVENTS; i++) {
            Event event = events.remove();
            now = event.time;
            event.action.run();
            if (i % 100 == 0) {
                for (int volume : volumeByPeriod.tailMap(now / 200 - 20).values()) {
                    checksum = Harness.mix(checksum, volume);
                }
            }
        }
        return Harness.mix(checksum, lastPrice);
    }

    public static void main(String[] args) {
        Harness.Rng rng = new Harness.Rng(Harness.seed(args));
        Harness.run(args, () -> new OrderBook(rng).simulate());
    }
}
