// @options -Djdk.attach.allowAttachSelf=true
// @jdks 17..
// @modes cached
import java.lang.instrument.*;
import java.security.ProtectionDomain;
import java.util.*;
import org.objectweb.asm.*;

/** A change reaches the JDK's methods that rvm would otherwise replace with Rust, or do without. */
public class RedefineJdk implements ClassFileTransformer {
    static final Map<String, String> WATCHED = Map.of(
        "java/util/Base64$Encoder", "encodeBlock",
        "java/util/Base64$Decoder", "decodeBlock",
        "java/lang/invoke/LambdaMetafactory", "metafactory",
        "java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
        "jdk/internal/loader/BuiltinClassLoader", "defineClass");

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
        String watched = WATCHED.get(name);
        if (watched == null) return null;
        // The library may be older than the JDK.
        byte[] copy = file.clone();
        copy[7] = 61;
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(copy).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String descriptor, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, method, descriptor, signature, thrown);
                return !method.equals(watched) ? next : new MethodVisitor(Opcodes.ASM9, next) {
                    @Override
                    public void visitCode() {
                        super.visitCode();
                        visitLdcInsn(watched);
                        visitLdcInsn("called");
                        visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/System", "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;", false);
                        visitInsn(Opcodes.POP);
                    }
                };
            }
        }, 0);
        copy = writer.toByteArray();
        copy[7] = file[7];
        return copy;
    }

    static void report(String method) {
        System.out.println(System.clearProperty(method));
    }

    static class Late {}

    public static void main(String[] args) throws Exception {
        Base64.getEncoder().encode(new byte[30]);
        Agents.get().addTransformer(new RedefineJdk(), true);
        Agents.get().retransformClasses(Base64.Encoder.class, java.lang.invoke.LambdaMetafactory.class,
            java.lang.invoke.StringConcatFactory.class, Class.forName("jdk.internal.loader.BuiltinClassLoader"));
        WATCHED.values().forEach(System::clearProperty);

        System.out.println(Base64.getEncoder().encodeToString(new byte[30]));
        report("encodeBlock");
        Base64.getDecoder().decode("A".repeat(40));
        report("decodeBlock");
        Runnable lambda = () -> {};
        report("metafactory");
        System.out.println("arguments: " + args.length);
        report("makeConcatWithConstants");
        new Late();
        report("defineClass");
    }
}
