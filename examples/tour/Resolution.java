/** Calls whose target is settled once, whatever the receiver. */
public class Resolution {
    static class Base {
        static void create() {}

        void close() {}

        final void identify() {}
    }

    static class Derived extends Base {
        @Override
        void close() {}

        void run() {
            Derived.create();
            super.close();
            identify();
        }
    }

    public static void main(String[] args) {
        new Derived().run();
    }
}
