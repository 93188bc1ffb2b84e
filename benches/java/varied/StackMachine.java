// A bytecode interpreter: one loop around a large switch, running a sieve, Collatz sequences and recursive calls.
import java.util.*;

public final class StackMachine {
    private static final int PUSH = 0, LOAD = 1, STORE = 2, INCREMENT = 3, JUMP = 4, IF_ZERO = 5, IF_LESS = 6, CALL = 7,
            RETURN = 8, ADD = 9, SUBTRACT = 10, MULTIPLY = 11, REMAINDER = 12, AND = 13, XOR = 14, SHIFT = 15, DUPLICATE = 16,
            SWAP = 17, READ = 18, WRITE = 19, HALT = 20;
    private static final List<String> MNEMONICS = List.of("push", "load", "store", "inc", "jump", "ifzero", "ifless", "call",
            "return", "add", "sub", "mul", "rem", "and", "xor", "shift", "dup", "swap", "read", "write", "halt");
    private static final int FRAME_SIZE = 4;

    // Each program finds its argument in local 0.
    private static final String SIEVE = """
            push 2 store 1
            outer: load 1 read ifzero prime jump next
            prime: inc 3 load 1 dup add store 2
            inner: load 2 load 0 ifless mark jump next
            mark: push 1 load 2 write load 2 load 1 add store 2 jump inner
            next: inc 1 load 1 load 0 ifless outer
            load 3 halt
            """;
    private static final String COLLATZ = """
            start: inc 1 load 1 store 2
            step: load 2 push 1 xor ifzero done
            inc 3 load 2 push 1 and ifzero even
            load 2 push 3 mul push 1 add store 2 jump step
            even: load 2 push 1 shift store 2 jump step
            done: load 1 load 0 ifless start
            load 3 halt
            """;
    private static final String FIBONACCI = """
            load 0 call fib halt
            fib: load 0 push 2 ifless base
            load 0 push 1 sub call fib
            push 2 load 0 swap sub call fib
            add push 1000003 rem return
            base: load 0 return
            """;

    /** Each word is an opcode, an operand or a label. */
    static int[] assemble(String source) {
        Map<String, Integer> values = new HashMap<>();
        MNEMONICS.forEach(mnemonic -> values.put(mnemonic, values.size()));
        List<String> words = new ArrayList<>();
        for (String word : source.strip().split("\\s+")) {
            if (word.endsWith(":")) {
                values.put(word.substring(0, word.length() - 1), words.size());
            } else {
                words.add(word);
            }
        }
        return words.stream().mapToInt(word -> values.containsKey(word) ? values.get(word) : Integer.parseInt(word)).toArray();
    }

    private final long[] stack = new long[256];
    private final long[] locals = new long[64 * FRAME_SIZE];
    private final int[] returns = new int[64];
    private final byte[] memory = new byte[1 << 16];
    private int top;

    private void push(long value) { stack[top++] = value; }
    private long pop() { return stack[--top]; }

    long run(int[] code, long argument) {
        locals[0] = argument;
        int pc = 0;
        int depth = 0;
        while (true) {
            int frame = depth * FRAME_SIZE;
            switch (code[pc++]) {
                case PUSH -> push(code[pc++]);
                case LOAD -> push(locals[frame + code[pc++]]);
                case STORE -> locals[frame + code[pc++]] = pop();
                case INCREMENT -> locals[frame + code[pc++]]++;
                case JUMP -> pc = code[pc];
                case IF_ZERO -> pc = pop() == 0 ? code[pc] : pc + 1;
                case IF_LESS -> pc = pop() > pop() ? code[pc] : pc + 1;
                case CALL -> {
                    returns[depth++] = pc + 1;
                    locals[frame + FRAME_SIZE] = pop();
                    pc = code[pc];
                }
                case RETURN -> pc = returns[--depth];
                case ADD -> push(pop() + pop());
                case SUBTRACT -> push(-pop() + pop());
                case MULTIPLY -> push(pop() * pop());
                case REMAINDER -> {
                    long divisor = pop();
                    push(pop() % divisor);
                }
                case AND -> push(pop() & pop());
                case XOR -> push(pop() ^ pop());
                case SHIFT -> {
                    long distance = pop();
                    push(pop() >> distance);
                }
                case DUPLICATE -> push(stack[top - 1]);
                case SWAP -> {
                    long upper = pop();
                    long lower = pop();
                    push(upper);
                    push(lower);
                }
                case READ -> push(memory[(int) pop()]);
                case WRITE -> memory[(int) pop()] = (byte) pop();
                case HALT -> {
                    return pop();
                }
                default -> throw new IllegalStateException("bad opcode before " + pc);
            }
        }
    }

    public static void main(String[] args) {
        Harness.Rng rng = new Harness.Rng(Harness.seed(args));
        int[] sieve = assemble(SIEVE);
        int[] collatz = assemble(COLLATZ);
        int[] fibonacci = assemble(FIBONACCI);
        Harness.run(args, () -> {
            long checksum = new StackMachine().run(sieve, 60_000 + rng.nextInt(1000));
            checksum = Harness.mix(checksum, new StackMachine().run(collatz, 2000 + rng.nextInt(50)));
            return Harness.mix(checksum, new StackMachine().run(fibonacci, 26));
        });
    }
}
