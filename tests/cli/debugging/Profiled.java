/** The program that agent.c looks into. */
public class Profiled {
    static class Node {
        static int unused;
        int value;
        Node next;

        Node(int value, Node next) { this.value = value; this.next = next; }
    }

    static class Greeting {
        static String text() { return "hello"; }
    }

    /** The agent's library has it. */
    static native void inspect(Node node, Class<?> greeting);

    public static void main(String[] arguments) {
        System.out.println(System.getProperty("given") + " " + Greeting.text());
        inspect(new Node(1, new Node(2, new Node(3, null))), Greeting.class);
        System.out.println(Greeting.text());
    }
}
