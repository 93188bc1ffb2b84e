// A method that finds no room for its code runs in the interpreter, and unloading makes room again.
// @rvm-options --log=jit
// @modes threshold1
// @expect all no room for Bulky\.run
// @expect all compiled Latecomer\.run
import static org.objectweb.asm.Opcodes.*;
import java.lang.reflect.Method;
import java.util.*;
import org.objectweb.asm.*;

public class FullCodeSpace extends ClassLoader {
    /** `run(array, n)` stores the array in its own element `n`, 16,000 times. */
    static byte[] bulky(String name) {
        ClassWriter w = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        w.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", null);
        MethodVisitor m = w.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "([Ljava/lang/Object;I)V", null, null);
        for (int i = 0; i < 16_000; i++) { m.visitVarInsn(ALOAD, 0); m.visitVarInsn(ILOAD, 1); m.visitVarInsn(ALOAD, 0); m.visitInsn(AASTORE); }
        m.visitInsn(RETURN);
        m.visitMaxs(0, 0);
        return w.toByteArray();
    }

    Method define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length).getDeclaredMethods()[0]; }

    static void fill(Object[] array) throws Exception {
        byte[] bytes = bulky("Bulky");
        List<Method> kept = new ArrayList<>();
        for (int i = 0; i < array.length; i++) {
            kept.add(new FullCodeSpace().define(bytes));
            kept.get(i).invoke(null, array, i);
        }
        kept.clear();
    }

    public static void main(String[] args) throws Exception {
        Object[] array = new Object[85];
        fill(array);
        System.out.println(Arrays.stream(array).filter(element -> element == array).count() + " methods ran");
        System.gc();
        new FullCodeSpace().define(bulky("Latecomer")).invoke(null, array, 0);
    }
}
