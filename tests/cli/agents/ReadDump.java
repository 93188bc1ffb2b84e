import java.io.File;
import java.util.*;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's reader finds of `Waiter` in a heap dump. */
public class ReadDump {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        JavaClass waiter = heap.getJavaClassByName("Waiter"), nodes = heap.getJavaClassByName("Waiter$Node");
        System.out.println(nodes.getInstancesCount() + " of " + nodes.getSuperClass().getName());
        Instance first = (Instance) waiter.getValueOfStaticField("list");
        for (String field : List.of("number", "half", "sides")) System.out.println(field + " " + first.getValueOfField(field));
        System.out.println(((PrimitiveArrayInstance) first.getValueOfField("squares")).getValues());
        System.out.println(((PrimitiveArrayInstance) ((Instance) first.getValueOfField("name")).getValueOfField("value")).getValues());
        System.out.println(((ObjectArrayInstance) waiter.getValueOfStaticField("large")).getValues().get(299_999).equals(first));
        System.out.println(waiter.getClassLoader().getJavaClass().getName() + " " + (first.getNearestGCRootPointer() != null));
        for (Object root : heap.getGCRoots()) {
            if (root instanceof JavaFrameGCRoot held && held.getInstance() != null && held.getInstance().getJavaClass().getName().equals("Waiter$Shape")) {
                StackTraceElement frame = held.getThreadGCRoot().getStackTrace()[held.getFrameNumber()];
                System.out.println("held by " + frame.getClassName() + "." + frame.getMethodName() + " in " + frame.getFileName());
                break;
            }
        }
    }
}
