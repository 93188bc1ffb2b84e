// Each line of fault() dereferences null. Prints the method, line and message of every exception.
import java.util.*;

public class Nulls {
    Nulls next;
    long wide;
    int[][] grid = new int[2][];
    Object[] items;
    static Nulls root;
    static String text;
    static int index = 1;

    Nulls find(String key, int[] path, Object o, List<?> list, StringBuilder b, double d) { return next; }
    int one() { return 1; }
    static Nulls none() { return null; }

    void fault(int kind, long pad, Nulls maybe, Runnable task, byte[] bytes, double[] doubles, Error error) {
        Nulls ring = new Nulls(), end = new Nulls(), local = null;
        ring.next = ring;
        switch (kind) {
            case 0 -> wide = maybe.wide;
            case 1 -> next.wide = 1;
            case 2 -> root.find("k", null, null, null, null, 0);
            case 3 -> find("k", null, null, null, null, 0).toString();
            case 4 -> task.run();
            case 5 -> wide = bytes.length;
            case 6 -> wide = bytes[0];
            case 7 -> grid[index][0] = 1;
            case 8 -> wide = grid[one()][0];
            case 9 -> items[0] = null;
            case 10 -> { synchronized (maybe) { wide++; } }
            case 11 -> doubles[0] = 1;
            case 12 -> throw error;
            case 13 -> (index > 0 ? maybe : root).wide++;
            case 14 -> { Object copy = maybe; ((Nulls) copy).next = this; }
            case 15 -> local.next = this;
            case 16 -> { maybe = root; maybe.next = this; }
            case 17 -> wide = none().wide;
            case 18 -> wide = text.length();
            case 19 -> bytes.clone();
            case 20 -> wide = grid[index + 0][0];
            case 21 -> wide = ring.next.next.next.next.next.next.grid[0][0];
            case 22 -> wide = ring.next.next.next.next.grid[0].length;
            case 23 -> wide = new Nulls().next.wide;
            case 24 -> wide = (new int[1][])[0][0];
            case 25 -> wide = ((Nulls) null).wide;
            case 26 -> { if (pad > 0) maybe = root; maybe.next = this; }
            case 27 -> { if (pad > 0) maybe = root; else wide++; maybe.next = this; }
            case 28 -> { if (pad == 0) wide++; else maybe = root; maybe.next = this; }
            case 29 -> { while (pad == 0) { maybe.next = this; maybe = root; } }
            case 30 -> { try { maybe = root; throw new Error(); } catch (Error e) { maybe.next = this; } }
            case 31 -> { int[] at = {1}; wide = grid[at[0]][0]; }
            case 32 -> { StringBuilder builder = null; builder.append(this); }
            case 33 -> wide = Objects.requireNonNull(end).next.wide;
            case 34 -> { try { throw new Error(); } catch (Error e) { e.getCause().toString(); } }
            case 35 -> { for (int i = 0; i < 2; i++) end = end.next; }
            case 36 -> first(null);
            default -> throw new NullPointerException();
        }
    }

    static int first(char[] chars) { return chars[0]; }

    public static void main(String[] args) {
        for (int kind = 0; kind < 38; kind++) {
            try {
                new Nulls().fault(kind, 0, null, null, null, null, null);
            } catch (NullPointerException e) {
                StackTraceElement top = e.getStackTrace()[0];
                System.out.println(top.getLineNumber() + " " + e.getMessage());
            }
        }
    }
}
