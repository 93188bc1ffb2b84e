/** One call by each of the five invoke instructions. */
public class Invokes {
    static void prepare() {}

    void work() {}

    public static void main(String[] args) {
        prepare();
        new Invokes().work();
        Runnable task = Invokes::prepare;
        task.run();
    }
}
