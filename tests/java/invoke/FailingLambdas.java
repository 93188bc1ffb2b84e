// Initialising a lambda's class initialises the interfaces that have default methods, and that may fail.
public class FailingLambdas {
    interface Broken {
        int VALUE = Integer.parseInt("not a number");
        void run();
        default void other() {}
    }

    public static void main(String[] args) {
        for (int attempt = 0; attempt < 3; attempt++) {
            try {
                Broken lambda = () -> {};
            } catch (Error error) {
                System.out.println(error + " from " + error.getCause().getClass());
            }
        }
    }
}
