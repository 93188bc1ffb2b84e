// Filling the range for class metadata, with class files or with the methods that have run, throws an error. Dropping the
// loaders makes room again, even for a class larger than any before. HotSpot has room for all of it.
// @modes interpreted default
// @expect all ^class files: Metaspace
// @expect all ^methods: Metaspace
import static org.objectweb.asm.Opcodes.*;
import java.util.*;
import org.objectweb.asm.*;

public class FullMetadata extends ClassLoader {
    static byte[] classWith(int padding, int methods) {
        ClassWriter w = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        w.visit(V17, ACC_PUBLIC, "Filler", null, "java/lang/Object", null);
        w.visitAttribute(new Attribute("Padding") {
            protected ByteVector write(ClassWriter owner, byte[] code, int length, int stack, int locals) {
                return new ByteVector().putByteArray(null, 0, padding);
            }
        });
        for (int i = 0; i < methods; i++) {
            MethodVisitor m = w.visitMethod(ACC_PUBLIC | ACC_STATIC, "m" + i, "(I)I", null, null);
            m.visitVarInsn(ILOAD, 0);
            for (int j = 0; j < 33_000; j++) m.visitInsn(INEG);
            m.visitInsn(IRETURN);
            m.visitMaxs(0, 0);
        }
        return w.toByteArray();
    }

    Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }

    static void fill(String label, int count, byte[] bytes, List<Class<?>> kept) throws Exception {
        try {
            for (int i = 0; i < count; i++) {
                Class<?> filler = new FullMetadata().define(bytes);
                kept.add(filler);
                for (var method : filler.getDeclaredMethods()) method.invoke(null, i);
            }
        } catch (OutOfMemoryError e) {
            System.err.println(label + ": " + e.getMessage());
        } catch (java.lang.reflect.InvocationTargetException e) {
            System.err.println(label + ": " + e.getCause().getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        List<Class<?>> kept = new ArrayList<>();
        fill("class files", 200, classWith(4 << 20, 0), kept);
        fill("methods", 1, classWith(0, 100), kept);
        kept.clear();
        System.out.println("room again for " + new FullMetadata().define(classWith(40 << 20, 0)));
    }
}
