// Locks released out of order, too often or never, and locks that belong to the caller.
// @expect all ^endless locking: java.lang.IllegalMonitorStateException false false
import static org.objectweb.asm.Opcodes.*;
import java.util.*;
import java.util.function.BiConsumer;
import org.objectweb.asm.*;

public class UnbalancedMonitors extends ClassLoader {
    /** `a` and `b` lock the arguments and `t` the receiver; capitals unlock them; `n` throws; `*` starts again. */
    @SuppressWarnings("unchecked")
    BiConsumer<Object, Object> compile(int flags, String steps) throws Exception {
        ClassWriter w = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        w.visit(V17, ACC_PUBLIC, "Steps", null, "java/lang/Object", new String[] {"java/util/function/BiConsumer"});
        MethodVisitor m = w.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        m.visitVarInsn(ALOAD, 0); m.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false); m.visitInsn(RETURN); m.visitMaxs(0, 0);
        m = w.visitMethod(ACC_PUBLIC | flags, "accept", "(Ljava/lang/Object;Ljava/lang/Object;)V", null, null);
        Label start = new Label();
        m.visitLabel(start);
        for (char step : steps.replace("*", "").toCharArray()) {
            if (step == 'n') { m.visitInsn(ACONST_NULL); m.visitInsn(ARRAYLENGTH); m.visitInsn(POP); continue; }
            m.visitVarInsn(ALOAD, "tab".indexOf(Character.toLowerCase(step)));
            m.visitInsn(Character.isLowerCase(step) ? MONITORENTER : MONITOREXIT);
        }
        if (steps.endsWith("*")) m.visitJumpInsn(GOTO, start); else m.visitInsn(RETURN);
        m.visitMaxs(0, 0);
        byte[] bytes = w.toByteArray();
        return (BiConsumer<Object, Object>) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
    }

    static Set<String> outcomes(int flags, String steps, int times, Object a) throws Exception {
        var body = new UnbalancedMonitors().compile(flags, steps);
        Set<String> seen = new TreeSet<>();
        Thread thread = new Thread(() -> {
            Object b = new Object();
            for (int i = 0; i < times; i++) {
                try {
                    body.accept(a, b);
                    seen.add("holds " + Thread.holdsLock(body) + " " + Thread.holdsLock(a) + " " + Thread.holdsLock(b));
                } catch (IllegalMonitorStateException | NullPointerException | StackOverflowError e) {
                    seen.add(e.getClass().getName() + " " + Thread.holdsLock(body) + " " + Thread.holdsLock(a));
                }
            }
        });
        thread.start();
        thread.join();
        return seen;
    }

    public static void main(String[] args) throws Exception {
        Object a = new Object();
        for (String steps : List.of("abAB", "abaABA", "A", "aAA", "abBAB")) System.out.println(steps + ": " + outcomes(0, steps, 2000, a));
        for (String steps : List.of("T", "tT", "taTA")) System.out.println("synchronized " + steps + ": " + outcomes(ACC_SYNCHRONIZED, steps, 2000, a));
        for (String steps : List.of("a", "aab", "aaA", "an", "aAn", "abAn")) System.out.println(steps + ": " + outcomes(0, steps, 2000, a));
        for (String steps : List.of("t", "Tt", "Tn", "TT", "an")) System.out.println("synchronized " + steps + ": " + outcomes(ACC_SYNCHRONIZED, steps, 2000, a));
        synchronized (a) {
            try {
                new UnbalancedMonitors().compile(0, "A").accept(a, a);
            } catch (IllegalMonitorStateException e) {
                System.out.println("the caller's lock: " + e + ", still held " + Thread.holdsLock(a));
            }
        }
        // HotSpot's time for this grows with the square of the stack.
        if (!System.getProperty("java.vm.name").contains("Server")) System.err.println("endless locking: " + String.join("", outcomes(0, "a*", 1, a)));
        synchronized (a) { System.out.println("an ended thread holds nothing"); }
    }
}
