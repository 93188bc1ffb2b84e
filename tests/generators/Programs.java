// @arguments 1 200
// @long-arguments 2 100000
import static org.objectweb.asm.Opcodes.*;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.function.LongBinaryOperator;
import org.objectweb.asm.*;

/**
 * `Programs SEED COUNT [FOLDER]` generates COUNT random valid methods, calls each often enough for it to be compiled,
 * and prints a checksum of everything that it computed. Every correct VM prints the same lines.
 *
 * The methods come in classes of 40, and the line `7 m12` is method m12 of class G7, which depends only on SEED and 7.
 * With FOLDER, the classes are saved there for javap.
 */
public class Programs extends ClassLoader {
    static final int METHODS_PER_CLASS = 40, CALLS = 1150;

    public static void main(String[] args) throws Exception {
        long seed = Long.parseLong(args[0]);
        int count = Integer.parseInt(args[1]);
        for (int index = 0; index * METHODS_PER_CLASS < count; index++) {
            int methods = Math.min(METHODS_PER_CLASS, count - index * METHODS_PER_CLASS);
            byte[] bytes = new ClassMaker(new Random(seed * 1_000_003 + index), "G".concat(Integer.toString(index))).make(methods);
            if (args.length > 2) Files.write(Files.createDirectories(Path.of(args[2])).resolve("G" + index + ".class"), bytes);
            var driver = (LongBinaryOperator) new Programs().defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            for (int method = 0; method < methods; method++) {
                System.out.println(new StringBuilder().append(index).append(" m").append(method).append(' ').append(exercise(driver, method)));
            }
        }
    }

    static String exercise(LongBinaryOperator driver, int method) {
        World.reset();
        int thrown = 0;
        for (World.call = 0; World.call < CALLS; World.call++) {
            try {
                driver.applyAsLong(method, 0);
            } catch (RuntimeException e) {
                World.mix(e);
                thrown++;
            }
        }
        return new StringBuilder(Long.toHexString(World.checksum)).append(" thrown ").append(thrown).toString();
    }

    /** What generated code reads its inputs from and reports its results to. */
    public static final class World {
        static final long[] EDGES = {0, 1, -1, 2, 3, 7, 8, 31, 32, 33, 63, 64, 127, 128, -128, 255, 256, 4095, 4096, 32767, -32768,
            65535, 1 << 24, 1000000007, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 0xFFFFFFFFL, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
        static final double[] FLOAT_EDGES = {0.0, -0.0, 1, -1, 0.5, 0.1, 2.5, 1e10, -1e19, 2147483647.5, 1e-40, Float.MAX_VALUE,
            Double.MIN_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        public static int call;
        static long checksum, state;

        static void reset() { checksum = 0; state = 1; }
        static int below(int bound) { return (int) ((next() >>> 33) % bound); }
        static long next() { return state = state * 6364136223846793005L + 1442695040888963407L; }

        public static long anyLong() { int kind = below(4); return kind == 0 ? EDGES[below(EDGES.length)] : kind == 1 ? below(40) - 9 : next() >> below(60); }
        public static int anyInt() { return (int) anyLong(); }
        public static double anyDouble() { return below(8) == 0 ? FLOAT_EDGES[below(FLOAT_EDGES.length)] : anyInt() / 16.0; }
        public static float anyFloat() { return (float) anyDouble(); }
        public static Node anyNode() { return below(200) == 0 ? null : node(below(6)); }

        public static Node node(int kind) {
            switch (Math.floorMod(kind, 6)) {
                case 0: return new Node(kind);
                case 1: return new Doubler(kind);
                case 2: return new Heir(kind);
                case 3: return new Guarded(kind);
                case 4: return new Fussy(kind);
                default: return new Leaf(kind);
            }
        }

        public static void mix(long value) { checksum = (Long.rotateLeft(checksum, 23) + value + 1) * 0x9E3779B97F4A7C15L; }
        public static void mix(int value) { mix((long) value); }
        public static void mix(float value) { mix(Float.floatToIntBits(value)); }
        public static void mix(double value) { mix(Double.doubleToLongBits(value)); }

        public static void mix(Object value) {
            mix(value == null ? 0 : value.getClass().getName().hashCode());
            if (value instanceof Node node) mix(node.I + node.J + node.B + node.S + node.C + node.shared);
        }
    }

    public interface Visitor {
        int visit(int x);
        default long twice(long x) { return x + visit((int) x); }
    }

    /** Fields are named by their descriptors. */
    public static class Node implements Visitor {
        public boolean Z; public byte B; public short S; public char C; public int I; public long J; public float F; public double D;
        public volatile long shared;
        public Node next = this;

        public Node(int value) { I = value; }
        public int visit(int x) { return x + I; }
        public double weigh(float a, long b, double c) { return a + b * c + D; }
        public int getI() { return I; }
        public final long getJ() { return J; }
        public void setI(int value) { I = value; }
        public Node follow() { return next; }
    }

    public static class Doubler extends Node {
        public Doubler(int value) { super(value); J = value; }
        public int visit(int x) { return super.visit(x) * 2; }
        public int getI() { return B; }
    }

    public static class Heir extends Doubler {
        public Heir(int value) { super(value); }
    }

    public static class Guarded extends Node {
        public Guarded(int value) { super(value); }
        public synchronized int visit(int x) { return I ^= x; }
        public long twice(long x) { return ~x; }
    }

    public static class Fussy extends Node {
        public Fussy(int value) { super(value); }
        public int visit(int x) { if (x % 61 == 7) throw new IllegalStateException(); return x >>> 1; }
        public void setI(int value) { S = (short) value; }
    }

    public static final class Leaf extends Node {
        public Leaf(int value) { super(value); }
        public double weigh(float a, long b, double c) { return c - a; }
        public Node follow() { return new Heir(I); }
    }

    static final Type INT = Type.INT_TYPE, LONG = Type.LONG_TYPE, FLOAT = Type.FLOAT_TYPE, DOUBLE = Type.DOUBLE_TYPE,
        BYTE = Type.BYTE_TYPE, SHORT = Type.SHORT_TYPE, CHAR = Type.CHAR_TYPE, BOOLEAN = Type.BOOLEAN_TYPE, NODE_TYPE = Type.getType(Node.class);
    static final String WORLD = Type.getInternalName(World.class), NODE = NODE_TYPE.getInternalName(), VISITOR = Type.getInternalName(Visitor.class);
    static final List<Type> NUMBERS = List.of(INT, LONG, FLOAT, DOUBLE), SCALARS = List.of(INT, INT, INT, LONG, LONG, FLOAT, DOUBLE, NODE_TYPE, NODE_TYPE);
    static final List<Type> STORED = List.of(INT, LONG, FLOAT, DOUBLE, NODE_TYPE, BYTE, SHORT, CHAR, BOOLEAN);
    static final List<String> NODE_CLASSES = List.of(NODE, "Programs$Doubler", "Programs$Heir", "Programs$Guarded", "Programs$Fussy", "Programs$Leaf");
    static final List<String> CAUGHT = List.of("java/lang/RuntimeException", "java/lang/RuntimeException", "java/lang/Throwable",
        "java/lang/ArithmeticException", "java/lang/NullPointerException", "java/lang/IndexOutOfBoundsException");

    static Type arrayOf(Type element) { return Type.getType("[".concat(element.getDescriptor())); }
    static Type widened(Type stored) { return stored.getSort() < Type.INT ? INT : stored; }
    static String fieldName(Type stored) { return stored == NODE_TYPE ? "next" : stored.getDescriptor(); }

    /** `cost` estimates the instructions that one call executes, which keeps the callers' costs bounded too. */
    record Method(int access, String name, Type result, Type[] parameters, int cost) {
        boolean isStatic() { return (access & ACC_STATIC) != 0; }
        String descriptor() { return Type.getMethodDescriptor(result, parameters); }
    }

    record Local(Type type, int slot, boolean assignable) {}

    static final class ClassMaker {
        final Random random;
        final String name;
        final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        final List<Method> methods = new ArrayList<>();

        ClassMaker(Random random, String name) { this.random = random; this.name = name; }

        byte[] make(int count) {
            writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", new String[] {"java/util/function/LongBinaryOperator"});
            writer.visitField(ACC_STATIC, "self", Type.getObjectType(name).getDescriptor(), null, null);
            for (Type type : STORED) writer.visitField(ACC_STATIC | (random.nextInt(6) == 0 ? ACC_VOLATILE : 0), fieldName(type), type.getDescriptor(), null, null);
            constructor();
            while (methods.size() < count) methods.add(new MethodMaker(this).make("m".concat(Integer.toString(methods.size()))));
            driver();
            return writer.toByteArray();
        }

        void constructor() {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
            code.visitVarInsn(ALOAD, 0);
            self(code, PUTSTATIC);
            code.visitInsn(ICONST_0);
            code.visitMethodInsn(INVOKESTATIC, WORLD, "node", Type.getMethodDescriptor(NODE_TYPE, INT), false);
            code.visitFieldInsn(PUTSTATIC, name, "next", NODE_TYPE.getDescriptor());
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
        }

        void self(MethodVisitor code, int opcode) { code.visitFieldInsn(opcode, name, "self", Type.getObjectType(name).getDescriptor()); }

        /** `applyAsLong(n, _)` calls method n with fresh arguments and reports its result. */
        void driver() {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "applyAsLong", "(JJ)J", null, null);
            Label[] cases = labels(methods.size());
            code.visitVarInsn(LLOAD, 1);
            code.visitInsn(L2I);
            code.visitTableSwitchInsn(0, cases.length - 1, cases[0], cases);
            for (int i = 0; i < cases.length; i++) {
                Method method = methods.get(i);
                code.visitLabel(cases[i]);
                if (!method.isStatic()) self(code, GETSTATIC);
                for (Type type : method.parameters) input(code, type);
                invoke(code, method);
                report(code, method.result);
                code.visitInsn(LCONST_0);
                code.visitInsn(LRETURN);
            }
            code.visitMaxs(0, 0);
        }

        void invoke(MethodVisitor code, Method method) {
            int opcode = method.isStatic() ? INVOKESTATIC : (method.access & ACC_PRIVATE) != 0 && random.nextBoolean() ? INVOKESPECIAL : INVOKEVIRTUAL;
            code.visitMethodInsn(opcode, name, method.name, method.descriptor(), false);
        }
    }

    static Label[] labels(int count) {
        Label[] labels = new Label[count];
        for (int i = 0; i < count; i++) labels[i] = new Label();
        return labels;
    }

    static void input(MethodVisitor code, Type type) {
        String source = type == NODE_TYPE ? "anyNode" : List.of("anyInt", "anyLong", "anyFloat", "anyDouble").get(NUMBERS.indexOf(type));
        code.visitMethodInsn(INVOKESTATIC, WORLD, source, Type.getMethodDescriptor(type), false);
    }

    static void report(MethodVisitor code, Type type) {
        code.visitMethodInsn(INVOKESTATIC, WORLD, "mix", Type.getMethodDescriptor(Type.VOID_TYPE, type.getSort() >= Type.ARRAY ? Type.getType(Object.class) : type), false);
    }

    /**
     * Emits one method from a grammar of statements and expressions. Unlike javac's code, an expression may contain
     * statements, so stores, loops and calls happen with values waiting on the operand stack.
     */
    static final class MethodMaker {
        static final int MAX_COST = 1500;
        final ClassMaker owner;
        final Random random;
        final List<Local> locals = new ArrayList<>();
        MethodVisitor code;
        Type result;
        int nextSlot, cost, budget;
        /** How many times the code being emitted runs for one call. */
        int repeats = 1;
        /** Where `break` and `continue` lead, innermost last. */
        List<Label> exits = new ArrayList<>();
        /** Where the verifier or structured locking rules out handlers, returns or backward branches. */
        boolean stackInUse, holdingLock, constructing;

        MethodMaker(ClassMaker owner) { this.owner = owner; this.random = owner.random; }

        <T> T any(List<T> choices) { return choices.get(random.nextInt(choices.size())); }
        int anyOf(int... choices) { return choices[random.nextInt(choices.length)]; }
        boolean oneIn(int n) { return random.nextInt(n) == 0; }
        void emit(int... opcodes) { for (int opcode : opcodes) code.visitInsn(opcode); }
        void load(Local local) { code.visitVarInsn(local.type.getOpcode(ILOAD), local.slot); }
        /** The label makes ASM merge the new locals into handlers that it has yet to be told of. */
        void store(Local local) { code.visitVarInsn(local.type.getOpcode(ISTORE), local.slot); code.visitLabel(new Label()); }
        void duplicate(Type type) { emit(type.getSize() == 2 ? DUP2 : DUP); }
        void callNode(String name, Type returned, Type... parameters) { code.visitMethodInsn(INVOKEVIRTUAL, NODE, name, Type.getMethodDescriptor(returned, parameters), false); }

        Method make(String name) {
            int access = anyOf(ACC_STATIC, ACC_STATIC, ACC_STATIC, ACC_PUBLIC, ACC_PRIVATE, ACC_FINAL) | (oneIn(10) ? ACC_SYNCHRONIZED : 0);
            Type[] parameters = new Type[random.nextInt(oneIn(8) ? 24 : 5)];
            nextSlot = (access & ACC_STATIC) != 0 ? 0 : 1;
            for (int i = 0; i < parameters.length; i++) declare(parameters[i] = any(SCALARS), true);
            result = any(SCALARS);
            code = owner.writer.visitMethod(access, name, Type.getMethodDescriptor(result, parameters), null, null);
            boolean tiny = oneIn(5);
            budget = tiny ? 4 : anyOf(60, 200, 500, MAX_COST);
            if (!tiny) body();
            expression(result, 3);
            emit(result.getOpcode(IRETURN));
            code.visitMaxs(0, 0);
            return new Method(access, name, result, parameters, cost + 5);
        }

        void body() {
            if (oneIn(10)) nextSlot += 250;
            for (int i = random.nextInt(oneIn(8) ? 60 : 8); i >= 0; i--) temporary();
            budget += cost;
            for (int i = 0; i < 12 && cost < budget; i++) statement(4);
            for (Local local : locals) {
                if (oneIn(4)) continue;
                load(local);
                report(code, local.type);
                cost += 5;
            }
        }

        Local declare(Type type, boolean assignable) {
            Local local = new Local(type, nextSlot, assignable);
            nextSlot += type.getSize();
            locals.add(local);
            return local;
        }

        void temporary() {
            Type type = oneIn(5) ? arrayOf(any(STORED)) : any(SCALARS);
            expression(type, 1);
            store(declare(type, true));
        }

        /** Frees the slots declared since `mark`, for later locals of other types. */
        void endScope(int mark) {
            while (locals.size() > mark) nextSlot = locals.remove(locals.size() - 1).slot;
        }

        Local local(Type type, boolean toAssign) {
            List<Local> found = new ArrayList<>();
            for (Local local : locals) if (local.type.equals(type) && (local.assignable || !toAssign)) found.add(local);
            return found.isEmpty() ? null : any(found);
        }

        void block(int depth) {
            int mark = locals.size();
            if (oneIn(3)) temporary();
            for (int i = random.nextInt(3); i >= 0; i--) statement(depth - 1);
            endScope(mark);
        }

        void statement(int depth) {
            cost += 2 * repeats;
            switch (depth <= 0 || cost > budget ? random.nextInt(5) : random.nextInt(16)) {
                case 0, 1 -> assign(any(SCALARS), depth);
                case 2 -> increment();
                case 3 -> storeField(any(STORED), depth);
                case 4 -> storeElement(any(STORED), depth);
                case 5, 6 -> branch(depth, () -> block(depth));
                case 7, 8, 9 -> loop(depth);
                case 10 -> select(depth, () -> block(depth), true);
                case 11, 12 -> { if (stackInUse) increment(); else tryCatch(depth); }
                case 13 -> { if (stackInUse) increment(); else lock(depth); }
                case 14 -> leave(depth);
                default -> { Type type = any(SCALARS); expression(type, depth); report(code, type); }
            }
        }

        void assign(Type type, int depth) {
            Local local = local(type, true);
            expression(type, depth);
            if (local == null) report(code, type); else store(local);
        }

        void increment() {
            Local local = local(INT, true);
            if (local == null) emit(NOP); else code.visitIincInsn(local.slot, anyOf(1, 1, -1, 127, -128, 4096, -32768));
        }

        void storeField(Type stored, int depth) {
            boolean isStatic = oneIn(3);
            if (!isStatic) expression(NODE_TYPE, depth - 1);
            expression(widened(stored), depth - 1);
            if (!isStatic && stored == INT && oneIn(2)) callNode("setI", Type.VOID_TYPE, INT);
            else field(isStatic ? PUTSTATIC : PUTFIELD, stored);
        }

        void field(int opcode, Type stored) {
            boolean isStatic = opcode == GETSTATIC || opcode == PUTSTATIC;
            String name = !isStatic && stored == LONG && oneIn(3) ? "shared" : fieldName(stored);
            code.visitFieldInsn(opcode, isStatic ? owner.name : NODE, name, stored.getDescriptor());
        }

        void storeElement(Type stored, int depth) {
            element(stored, depth);
            expression(widened(stored), depth - 1);
            emit(stored.getOpcode(IASTORE));
        }

        /** An array and an index that is usually in range. */
        void element(Type stored, int depth) {
            expression(arrayOf(stored), depth - 1);
            if (oneIn(3)) push(random.nextInt(4)); else masked(oneIn(25) ? 7 : 3, depth - 1);
        }

        void masked(int mask, int depth) {
            expression(INT, depth);
            push(mask);
            emit(IAND);
        }

        void branch(int depth, Runnable arm) {
            Label otherwise = new Label(), end = new Label();
            jumpUnless(otherwise, depth - 1);
            arm.run();
            code.visitJumpInsn(GOTO, end);
            code.visitLabel(otherwise);
            arm.run();
            code.visitLabel(end);
        }

        void jumpUnless(Label target, int depth) {
            int relation = random.nextInt(6), kind = random.nextInt(10);
            Type type = any(SCALARS);
            if (kind == 0) {
                // This arm is first reached after the method has been compiled, with its sites still unresolved.
                code.visitFieldInsn(GETSTATIC, WORLD, "call", "I");
                push(CALLS - 100);
                code.visitJumpInsn(IF_ICMPLT, target);
            } else if (kind < 4 && (type == INT || type == NODE_TYPE)) {
                expression(type, depth);
                code.visitJumpInsn(type == INT ? IFEQ + relation : IFNULL + relation % 2, target);
            } else {
                expression(type, depth);
                expression(type, depth);
                if (type != INT && type != NODE_TYPE) compare(type);
                code.visitJumpInsn(type == INT ? IF_ICMPEQ + relation : type == NODE_TYPE ? IF_ACMPEQ + relation % 2 : IFEQ + relation, target);
            }
        }

        void compare(Type type) { emit(type == LONG ? LCMP : (type == FLOAT ? FCMPL : DCMPL) + random.nextInt(2)); }

        void loop(int depth) {
            int turns = anyOf(1, 2, 3, 4, 4, 9, 25), mark = locals.size();
            if (constructing || repeats * turns > 50) { increment(); return; }
            Local counter = declare(INT, false);
            Label top = new Label(), step = new Label(), test = new Label(), end = new Label();
            boolean down = oneIn(3);
            push(down ? turns : 0);
            store(counter);
            if (oneIn(2)) code.visitJumpInsn(GOTO, test);
            code.visitLabel(top);
            repeats *= turns;
            exits.addAll(List.of(step, end));
            block(depth);
            exits.removeAll(List.of(step, end));
            repeats /= turns;
            code.visitLabel(step);
            code.visitIincInsn(counter.slot, down ? -1 : 1);
            code.visitLabel(test);
            load(counter);
            if (!down) push(turns);
            code.visitJumpInsn(down ? IFGT : IF_ICMPLT, top);
            code.visitLabel(end);
            endScope(mark);
        }

        void select(int depth, Runnable arm, boolean mayFallThrough) {
            Label[] cases = labels(1 + random.nextInt(6));
            Label fallback = new Label(), end = new Label();
            if (oneIn(2)) {
                int low = anyOf(0, 0, 1, -3, Integer.MAX_VALUE - cases.length + 1, Integer.MIN_VALUE);
                if (oneIn(2)) masked(7, depth - 1); else expression(INT, depth - 1);
                code.visitTableSwitchInsn(low, low + cases.length - 1, fallback, cases);
            } else {
                TreeSet<Integer> distinct = new TreeSet<>();
                while (distinct.size() < cases.length) distinct.add((int) edge());
                int[] keys = new int[cases.length];
                for (int i = 0; i < keys.length; i++) keys[i] = distinct.pollFirst();
                expression(INT, depth - 1);
                code.visitLookupSwitchInsn(fallback, keys, cases);
            }
            for (Label label : cases) {
                code.visitLabel(label);
                arm.run();
                if (!mayFallThrough || !oneIn(4)) code.visitJumpInsn(GOTO, end);
            }
            code.visitLabel(fallback);
            arm.run();
            code.visitLabel(end);
        }

        void tryCatch(int depth) {
            Label start = new Label(), stop = new Label(), handler = new Label(), end = new Label();
            code.visitLabel(start);
            block(depth);
            if (oneIn(2)) {
                push(100);
                masked(15, 1);
                emit(IDIV, POP);
                block(depth);
            }
            code.visitLabel(stop);
            code.visitJumpInsn(GOTO, end);
            code.visitLabel(handler);
            report(code, NODE_TYPE);
            block(depth - 1);
            code.visitLabel(end);
            code.visitTryCatchBlock(start, stop, handler, any(CAUGHT));
        }

        void lock(int depth) {
            Label start = new Label(), stop = new Label(), handler = new Label(), end = new Label();
            int mark = locals.size();
            expression(NODE_TYPE, 1);
            Local monitor = declare(NODE_TYPE, false);
            emit(DUP);
            store(monitor);
            emit(MONITORENTER);
            code.visitLabel(start);
            boolean wasHolding = holdingLock;
            holdingLock = true;
            withoutExits(() -> block(depth));
            holdingLock = wasHolding;
            code.visitLabel(stop);
            load(monitor);
            emit(MONITOREXIT);
            code.visitJumpInsn(GOTO, end);
            code.visitLabel(handler);
            load(monitor);
            emit(MONITOREXIT, ATHROW);
            code.visitLabel(end);
            code.visitTryCatchBlock(start, stop, handler, null);
            endScope(mark);
        }

        void withoutExits(Runnable part) {
            List<Label> outer = exits;
            exits = new ArrayList<>();
            part.run();
            exits = outer;
        }

        /** Now and then breaks, continues, returns or throws. */
        void leave(int depth) {
            Label stay = new Label();
            masked(anyOf(1, 7, 31), depth - 1);
            push(1);
            code.visitJumpInsn(IF_ICMPNE, stay);
            if (!exits.isEmpty() && !oneIn(4)) {
                code.visitJumpInsn(GOTO, any(exits));
            } else if (!holdingLock && !oneIn(4)) {
                expression(result, depth - 1);
                emit(result.getOpcode(IRETURN));
            } else {
                code.visitTypeInsn(NEW, "java/lang/IllegalStateException");
                emit(DUP);
                code.visitMethodInsn(INVOKESPECIAL, "java/lang/IllegalStateException", "<init>", "()V", false);
                emit(ATHROW);
            }
            code.visitLabel(stay);
        }

        void expression(Type type, int depth) {
            cost += 2 * repeats;
            if (depth <= 0 || cost > budget) { leaf(type); return; }
            boolean wasInUse = stackInUse;
            stackInUse = true;
            switch (random.nextInt(type.getSort() == Type.ARRAY ? 8 : 24)) {
                case 0, 1, 2 -> leaf(type);
                case 3 -> branch(depth, () -> expression(type, depth - 1));
                case 4 -> {
                    Local local = local(type, true);
                    expression(type, depth - 1);
                    if (local != null) { duplicate(type); store(local); }
                }
                case 5 -> { expression(type, depth - 1); withoutExits(() -> statement(depth - 1)); }
                case 6 -> shuffle(type, depth);
                case 7 -> { if (oneIn(3)) select(depth, () -> expression(type, depth - 2), false); else leaf(type); }
                case 8, 9 -> call(type, depth);
                case 10, 11 -> loadField(type, depth);
                case 12 -> {
                    Type stored = storedAs(type);
                    element(stored, depth);
                    emit(stored.getOpcode(IALOAD));
                    if (type == NODE_TYPE) orNewNode();
                }
                case 13, 14 -> dispatch(type, depth);
                default -> { if (type == NODE_TYPE) node(depth); else arithmetic(type, depth); }
            }
            stackInUse = wasInUse;
        }

        Type storedAs(Type type) { return type == INT ? any(List.of(INT, INT, BYTE, SHORT, CHAR, BOOLEAN)) : type; }

        void leaf(Type type) {
            Local local = local(type, false);
            if (local != null && !oneIn(4)) load(local);
            else if (type.getSort() == Type.ARRAY) newArray(type);
            else if (type == NODE_TYPE && oneIn(100)) emit(ACONST_NULL);
            else if (type == NODE_TYPE || oneIn(4)) { input(code, type); cost += 30 * repeats; }
            else constant(type);
        }

        long edge() { return oneIn(3) ? random.nextLong() >> random.nextInt(64) : World.EDGES[random.nextInt(World.EDGES.length)]; }

        void constant(Type type) {
            double real = oneIn(4) ? World.FLOAT_EDGES[random.nextInt(World.FLOAT_EDGES.length)] : random.nextInt(200) / 8.0 - 10;
            if (type == INT) push((int) edge());
            else if (oneIn(6)) emit((type == LONG ? LCONST_0 : type == FLOAT ? FCONST_0 : DCONST_0) + random.nextInt(type == FLOAT ? 3 : 2));
            else code.visitLdcInsn(type == LONG ? (Object) edge() : type == FLOAT ? (Object) (float) real : (Object) real);
        }

        void push(int value) {
            if (value >= -1 && value <= 5) emit(ICONST_0 + value);
            else if (value == (short) value) code.visitIntInsn(value == (byte) value ? BIPUSH : SIPUSH, value);
            else code.visitLdcInsn(value);
        }

        void newArray(Type type) {
            Type element = type.getElementType();
            cost += 5 * repeats;
            if (oneIn(10)) {
                emit(ICONST_2, ICONST_5);
                code.visitMultiANewArrayInsn(arrayOf(type).getDescriptor(), 2);
                emit(ICONST_1, AALOAD);
                return;
            }
            if (oneIn(30)) { masked(63, 0); emit(ICONST_M1, IADD); } else push(anyOf(4, 4, 5, 8, 33));
            if (element.getSort() == Type.OBJECT) code.visitTypeInsn(ANEWARRAY, oneIn(20) ? any(NODE_CLASSES) : NODE);
            else code.visitIntInsn(NEWARRAY, T_BOOLEAN + "ZCFDBSIJ".indexOf(element.getDescriptor()));
        }

        /** Tucks a copy of the value under another of either size, or swaps them, and reports what is left on top. */
        void shuffle(Type type, int depth) {
            Type other = any(SCALARS);
            expression(other, depth - 1);
            expression(type, depth - 1);
            if (type.getSize() + other.getSize() == 2 && oneIn(2)) {
                emit(SWAP);
            } else {
                emit((type.getSize() == 2 ? DUP2 : DUP) + other.getSize());
                if (oneIn(2)) report(code, type); else emit(type.getSize() == 2 ? POP2 : POP);
            }
            report(code, other);
        }

        void call(Type type, int depth) {
            List<Method> affordable = new ArrayList<>();
            for (Method method : owner.methods) if (method.result == type && cost + method.cost * repeats < budget) affordable.add(method);
            if (affordable.isEmpty()) { leaf(type); return; }
            Method callee = any(affordable);
            cost += callee.cost * repeats;
            if (!callee.isStatic()) owner.self(code, GETSTATIC);
            for (Type parameter : callee.parameters) expression(parameter, depth - 2);
            owner.invoke(code, callee);
        }

        void loadField(Type type, int depth) {
            boolean isStatic = oneIn(3);
            if (!isStatic) expression(NODE_TYPE, depth - 1);
            field(isStatic ? GETSTATIC : GETFIELD, storedAs(type));
            if (type == NODE_TYPE && isStatic) orNewNode();
        }

        /** Replaces a null on the stack, so that exceptions stay the exception. */
        void orNewNode() {
            Label present = new Label();
            emit(DUP);
            code.visitJumpInsn(IFNONNULL, present);
            emit(POP);
            input(code, NODE_TYPE);
            code.visitLabel(present);
        }

        void dispatch(Type type, int depth) {
            cost += 10 * repeats;
            expression(NODE_TYPE, depth - 1);
            if (type == NODE_TYPE) {
                callNode("follow", NODE_TYPE);
            } else if (type == FLOAT || type == DOUBLE) {
                for (Type parameter : List.of(FLOAT, LONG, DOUBLE)) expression(parameter, depth - 2);
                callNode("weigh", DOUBLE, FLOAT, LONG, DOUBLE);
                if (type == FLOAT) emit(D2F);
            } else if (oneIn(3)) {
                callNode(type == INT ? "getI" : "getJ", type);
            } else {
                expression(type, depth - 1);
                boolean viaInterface = oneIn(2);
                code.visitMethodInsn(viaInterface ? INVOKEINTERFACE : INVOKEVIRTUAL, viaInterface ? VISITOR : NODE,
                    type == INT ? "visit" : "twice", Type.getMethodDescriptor(type, type), viaInterface);
            }
        }

        void node(int depth) {
            String kind = any(NODE_CLASSES);
            cost += 20 * repeats;
            if (oneIn(12)) {
                expression(NODE_TYPE, depth - 1);
                code.visitTypeInsn(CHECKCAST, oneIn(4) ? kind : NODE);
            } else if (oneIn(3)) {
                masked(anyOf(1, 3, 7), depth - 1);
                code.visitMethodInsn(INVOKESTATIC, WORLD, "node", Type.getMethodDescriptor(NODE_TYPE, INT), false);
            } else {
                code.visitTypeInsn(NEW, kind);
                emit(DUP);
                boolean wasConstructing = constructing;
                constructing = true;
                expression(INT, depth - 1);
                constructing = wasConstructing;
                code.visitMethodInsn(INVOKESPECIAL, kind, "<init>", "(I)V", false);
            }
        }

        void arithmetic(Type type, int depth) {
            boolean integral = type == INT || type == LONG;
            int kind = random.nextInt(14);
            if (kind < 2) { convert(type, depth); return; }
            if (kind == 2 && type == INT) { test(depth); return; }
            expression(type, depth - 1);
            if (kind == 3) {
                emit(type.getOpcode(INEG));
            } else if (kind == 4) {
                library(type, depth);
            } else if (kind < 7 && integral) {
                expression(INT, depth - 2);
                emit(type.getOpcode(anyOf(ISHL, ISHR, IUSHR)));
            } else if (kind < 9) {
                if (oneIn(2)) constant(type); else expression(type, depth - 1);
                if (integral && !oneIn(6)) avoidZero(type);
                emit(type.getOpcode(anyOf(IDIV, IREM)));
            } else {
                if (oneIn(8)) duplicate(type); else expression(type, depth - 1);
                emit(type.getOpcode(integral && oneIn(2) ? anyOf(IAND, IOR, IXOR) : anyOf(IADD, ISUB, IMUL)));
            }
        }

        /** Makes the divisor odd, or swaps it for a constant that a compiler will want to turn into a multiplication. */
        void avoidZero(Type type) {
            long divisor = edge();
            boolean replace = oneIn(2) && (int) divisor != 0;
            if (replace) emit(type == INT ? POP : POP2); else divisor = 1;
            if (type == INT) push((int) divisor); else code.visitLdcInsn(divisor);
            if (!replace) emit(type.getOpcode(IOR));
        }

        void convert(Type type, int depth) {
            int from = random.nextInt(4), to = NUMBERS.indexOf(type);
            expression(NUMBERS.get(from), depth - 1);
            if (from != to) emit(I2L + 3 * from + (to < from ? to : to - 1));
            else if (type == INT) emit(anyOf(I2B, I2C, I2S));
        }

        /** An int that comes from values of other types. */
        void test(int depth) {
            Type type = oneIn(5) ? arrayOf(any(STORED)) : any(List.of(LONG, FLOAT, DOUBLE, NODE_TYPE));
            expression(type, depth - 1);
            if (type.getSort() == Type.ARRAY) emit(ARRAYLENGTH);
            else if (type == NODE_TYPE) code.visitTypeInsn(INSTANCEOF, oneIn(5) ? VISITOR : any(NODE_CLASSES));
            else { expression(type, depth - 1); compare(type); }
        }

        /** JDK methods with exactly defined results, which VMs replace with instructions. */
        void library(Type type, int depth) {
            String holder = "java/lang/Math", name = any(List.of("abs", "min", "max"));
            if (oneIn(2) && type == DOUBLE) name = any(List.of("sqrt", "floor", "ceil", "rint"));
            if (oneIn(2) && (type == INT || type == LONG)) {
                holder = type == INT ? "java/lang/Integer" : "java/lang/Long";
                name = any(List.of("bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros", "reverseBytes"));
            }
            boolean binary = name.equals("min") || name.equals("max"), counts = name.equals("bitCount") || name.startsWith("number");
            if (binary) expression(type, depth - 1);
            cost += 10 * repeats;
            code.visitMethodInsn(INVOKESTATIC, holder, name, binary ? Type.getMethodDescriptor(type, type, type) : Type.getMethodDescriptor(counts ? INT : type, type), false);
            if (counts && type == LONG) emit(I2L);
        }
    }
}
