// An object that waits on the operand stack is still found when the instruction above it collects garbage.
// @rvm-options --gc-stress=97
// @modes interpreted threshold1 optimised
public class WaitingOperands {
    int[][][] grid;
    Object[] row;

    WaitingOperands(int size) {
        grid = new int[size][3][2];
        row = new Object[size];
    }

    public static void main(String[] args) {
        int filled = 0;
        for (int i = 0; i < 300; i++) {
            WaitingOperands made = new WaitingOperands(i % 7);
            if (made.grid != null && made.row != null) filled++;
        }
        System.out.println(filled);
    }
}
