// The verifier takes any object for an interface, so calls that need no dispatch must still test their receivers.
import static org.objectweb.asm.Opcodes.*;
import java.util.*;
import java.util.function.UnaryOperator;
import org.objectweb.asm.*;

public class InterfaceReceivers extends ClassLoader {
    static final String OBJECT = "java/lang/Object", RESULT = "()Ljava/lang/Object;", UNARY = "(Ljava/lang/Object;)Ljava/lang/Object;";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;

    public interface Parent { default Object inherited() { return "inherited"; } }

    static ClassWriter declare(int access, String name, String... interfaces) {
        ClassWriter w = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        w.visit(V17, access, name, null, OBJECT, interfaces);
        return w;
    }

    static void end(MethodVisitor m, int opcode) { m.visitInsn(opcode); m.visitMaxs(0, 0); }

    Class<?> define(ClassWriter w) { byte[] b = w.toByteArray(); return defineClass(null, b, 0, b.length); }

    /** An operator whose `apply` is an instance of `Api`, and makes the call on its argument from a static method of `Api`. */
    @SuppressWarnings("unchecked")
    UnaryOperator<Object> caller(int opcode, String owner, String name) throws Exception {
        ClassWriter api = declare(INTERFACE, "Api", "InterfaceReceivers$Parent");
        MethodVisitor m = api.visitMethod(ACC_PRIVATE, "secret", RESULT, null, null);
        m.visitLdcInsn("secret"); end(m, ARETURN);
        m = api.visitMethod(ACC_PUBLIC | ACC_STATIC, "call", "(LApi;)Ljava/lang/Object;", null, null);
        m.visitVarInsn(ALOAD, 0); m.visitMethodInsn(opcode, owner, name, RESULT, true); end(m, ARETURN);
        define(api);

        ClassWriter caller = declare(ACC_PUBLIC, "Caller", "Api", "java/util/function/UnaryOperator");
        m = caller.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        m.visitVarInsn(ALOAD, 0); m.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false); end(m, RETURN);
        m = caller.visitMethod(ACC_PUBLIC, "apply", UNARY, null, null);
        m.visitVarInsn(ALOAD, 1); m.visitMethodInsn(INVOKESTATIC, "Api", "call", "(LApi;)Ljava/lang/Object;", true); end(m, ARETURN);
        return (UnaryOperator<Object>) define(caller).getConstructor().newInstance();
    }

    static void test(String label, int opcode, String owner, String name) throws Exception {
        UnaryOperator<Object> caller = new InterfaceReceivers().caller(opcode, owner, name);
        Object[] receivers = {caller, "a string", new Parent() {}, null};
        Set<String> seen = new LinkedHashSet<>();
        for (int i = 0; i < 4000; i++) {
            int which = i % 1000 < receivers.length ? i % 1000 : 0;
            try {
                seen.add(which + " " + caller.apply(receivers[which]));
            } catch (LinkageError | NullPointerException e) {
                seen.add(which + " " + e.getClass().getName() + " in " + e.getStackTrace()[0].getMethodName());
            }
        }
        System.out.println(label + ": " + seen);
    }

    public static void main(String[] args) throws Exception {
        test("private, by invokeinterface", INVOKEINTERFACE, "Api", "secret");
        test("private, by invokespecial", INVOKESPECIAL, "Api", "secret");
        test("a superinterface's default", INVOKESPECIAL, "InterfaceReceivers$Parent", "inherited");
    }
}
