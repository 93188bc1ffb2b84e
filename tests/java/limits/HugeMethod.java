// A method of nearly 64 KB, with thousands of locals and branches, verifies, compiles and keeps its references alive.
// The old class version has its types inferred; the new one declares them.
// @rvm-options --log=jit
// @expect threshold1,default compiled Huge\.applyAsLong
import static org.objectweb.asm.Opcodes.*;

import java.util.function.LongUnaryOperator;
import org.objectweb.asm.*;

public class HugeMethod extends ClassLoader {
    static final int LOCALS = 2850, FIRST = 4, TURNS = 3;

    /** Every third local is a string, and the rest are ints. */
    static boolean isString(int local) { return local % 3 == 0; }

    static byte[] generate(int version) {
        ClassWriter writer = new ClassWriter(version >= V1_7 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
        writer.visit(version, ACC_PUBLIC, "Huge", null, "java/lang/Object", new String[] {"java/util/function/LongUnaryOperator"});
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);

        code = writer.visitMethod(ACC_PUBLIC, "applyAsLong", "(J)J", null, null);
        for (int local = FIRST; local < FIRST + LOCALS; local++) {
            code.visitIntInsn(SIPUSH, local);
            if (isString(local)) code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "toString", "(I)Ljava/lang/String;", false);
            code.visitVarInsn(isString(local) ? ASTORE : ISTORE, local);
        }
        Label top = new Label();
        code.visitIntInsn(BIPUSH, TURNS);
        code.visitVarInsn(ISTORE, 3);
        code.visitLabel(top);
        for (int local = FIRST; local < FIRST + LOCALS; local++) addIfBitIsSet(code, local);
        code.visitIincInsn(3, -1);
        code.visitVarInsn(ILOAD, 3);
        Label done = new Label();
        code.visitJumpInsn(IFEQ, done);
        code.visitJumpInsn(GOTO, top);
        code.visitLabel(done);
        code.visitVarInsn(LLOAD, 1);
        code.visitInsn(LRETURN);
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    /** Tests a bit of the loop's counter, so each local is added on two turns and skipped on one. */
    static void addIfBitIsSet(MethodVisitor code, int local) {
        Label skip = new Label();
        code.visitVarInsn(ILOAD, 3);
        code.visitInsn(ICONST_1 + local % 2);
        code.visitInsn(IAND);
        code.visitJumpInsn(IFEQ, skip);
        code.visitVarInsn(isString(local) ? ALOAD : ILOAD, local);
        if (isString(local)) code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "hashCode", "()I", false);
        code.visitInsn(I2L);
        code.visitVarInsn(LLOAD, 1);
        code.visitInsn(LADD);
        code.visitVarInsn(LSTORE, 1);
        code.visitLabel(skip);
    }

    public static void main(String[] args) throws Exception {
        for (int version : new int[] {V1_5, V17}) {
            byte[] bytes = generate(version);
            var huge = (LongUnaryOperator) new HugeMethod().defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            long result = 0;
            for (int i = 0; i < 1100; i++) result = huge.applyAsLong(result * 31 + i);
            System.out.println(bytes.length / 1024 + " KB: " + result);
        }
    }
}
