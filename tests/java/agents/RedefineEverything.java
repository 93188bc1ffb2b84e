// @options -Djdk.attach.allowAttachSelf=true
// @modes default
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;
import org.objectweb.asm.*;

/** The VM carries on when every method of every class, its own first ones included, has been replaced. */
public class RedefineEverything implements ClassFileTransformer {
    record Point(int x, String name) {}

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
        if (name.startsWith("org/objectweb/")) return null;
        // The library may be older than the JDK.
        byte[] copy = file.clone();
        copy[7] = (byte) Math.min(copy[7], 61);
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(copy).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String descriptor, String signature, String[] thrown) {
                return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, method, descriptor, signature, thrown)) {
                    @Override
                    public void visitCode() {
                        super.visitCode();
                        visitInsn(Opcodes.NOP);
                    }
                };
            }
        }, 0);
        copy = writer.toByteArray();
        copy[7] = file[7];
        return copy;
    }

    static void work() throws Throwable {
        System.out.println(IntStream.range(0, 20_000).mapToObj(i -> new Point(i, "p" + i % 7))
            .collect(Collectors.groupingBy(Point::name, TreeMap::new, Collectors.summingLong(point -> point.toString().length()))).toString());
        MethodHandle length = MethodHandles.lookup().findVirtual(String.class, "length", MethodType.methodType(int.class));
        System.out.println((int) length.invokeExact("four") + " " + Point.class.getMethod("x").invoke(new Point(3, "")));
        ExecutorService pool = Executors.newFixedThreadPool(2);
        System.out.println(pool.submit(() -> new java.math.BigInteger("7").pow(50) + " " + Math.sqrt(2)).get());
        pool.shutdown();
        WeakReference<Object> weak = new WeakReference<>(new Object());
        System.gc();
        System.out.println(weak.get() + " " + new Throwable().getStackTrace()[0] + " " + StackWalker.getInstance().walk(Stream::count));
    }

    public static void main(String[] args) throws Throwable {
        work();
        Instrumentation instrumentation = Agents.get();
        RedefineEverything transformer = new RedefineEverything();
        transformer.transform(null, "", null, null, Agents.file("RedefineEverything$Point"));
        instrumentation.addTransformer(transformer, true);
        instrumentation.retransformClasses(Stream.of(instrumentation.getAllLoadedClasses())
            .filter(instrumentation::isModifiableClass).toArray(Class<?>[]::new));
        work();
    }
}
