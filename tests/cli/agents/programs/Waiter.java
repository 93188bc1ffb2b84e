import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.ReentrantLock;
import com.sun.management.HotSpotDiagnosticMXBean;
import javax.management.ObjectName;

/** Holds objects and locks for a tool to find, and waits until its input ends. */
public class Waiter {
    static class Shape { final short sides = 3; }

    static class Node extends Shape {
        Node next;
        long number;
        double half;
        String name;
        int[] squares = {1, 4, 9};
    }

    static Node list;
    static Object[] large = new Object[300_000];

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++) {
            Node node = new Node();
            node.next = list;
            node.number = 1L << 40 | i;
            node.half = i / 2.0;
            node.name = "node " + i;
            list = node;
        }
        large[299_999] = list;
        Shape local = new Shape();
        new Node();
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        synchronized (local) {
            switch (args.length == 0 ? "wait" : args[0]) {
                case "dump" -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
                case "fill" -> { for (Object[] all = {}; ; ) all = new Object[] {all, new byte[100_000]}; }
                case "bean" -> System.out.println(ManagementFactory.getPlatformMBeanServer().invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
                    new Object[] {new String[] {"-l"}}, new String[] {String[].class.getName()}));
                default -> {
                    System.out.println("ready");
                    System.in.read();
                }
            }
        }
        lock.unlock();
    }
}
