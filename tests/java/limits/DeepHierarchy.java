// A chain of 1,500 superclasses and one of 1,500 interfaces load, link, initialise and dispatch.
// @options -Xss16m
// @modes interpreted threshold1 optimised
import static org.objectweb.asm.Opcodes.*;
import org.objectweb.asm.*;

public class DeepHierarchy extends ClassLoader {
    static final int DEPTH = 1500;

    public interface Root { default String name() { return "root"; } }

    Class<?> define(int access, String name, String parent, String... interfaces) {
        ClassWriter w = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        w.visit(V17, ACC_PUBLIC | access, name, null, parent, interfaces);
        if (access == 0) {
            MethodVisitor m = w.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            m.visitVarInsn(ALOAD, 0); m.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false); m.visitInsn(RETURN); m.visitMaxs(0, 0);
        }
        byte[] bytes = w.toByteArray();
        return defineClass(name, bytes, 0, bytes.length);
    }

    public static void main(String[] args) throws Exception {
        DeepHierarchy loader = new DeepHierarchy();
        Class<?> type = Root.class, parent = Object.class;
        for (int i = 0; i < DEPTH; i++) {
            type = loader.define(ACC_INTERFACE | ACC_ABSTRACT, "I" + i, "java/lang/Object", Type.getInternalName(type));
            parent = loader.define(0, "C" + i, Type.getInternalName(parent));
        }
        Object leaf = loader.define(0, "Leaf", parent.getName(), type.getName()).getConstructor().newInstance();
        System.out.println(((Root) leaf).name() + " " + loader.loadClass("C700").isInstance(leaf) + " " + loader.loadClass("I700").isInstance(leaf));
    }
}
