// Backtracking search with propagation over a hierarchy of constraints: queens, and a magic square.
import java.util.*;

public final class ConstraintSolver {
    /** An unknown from 0 to 62. The values that it may still take are the bits of `domain`. */
    final class Variable {
        final List<Constraint> watchers = new ArrayList<>();
        long domain;

        Variable(int low, int high) {
            domain = range(low, high);
            variables.add(this);
        }

        int min() { return Long.numberOfTrailingZeros(domain); }
        int max() { return 63 - Long.numberOfLeadingZeros(domain); }
        int size() { return Long.bitCount(domain); }

        /** Returns false if no value is left. */
        boolean keep(long allowed) {
            if ((domain & ~allowed) == 0) {
                return true;
            }
            trail.push(new Change(this, domain));
            domain &= allowed;
            for (Constraint watcher : watchers) {
                watcher.schedule();
            }
            return domain != 0;
        }
    }

    record Change(Variable variable, long oldDomain) {}

    abstract class Constraint {
        final Variable[] scope;
        boolean isScheduled;

        Constraint(Variable... scope) {
            this.scope = scope;
            for (Variable variable : scope) {
                variable.watchers.add(this);
            }
            schedule();
        }

        final void schedule() {
            if (!isScheduled) {
                isScheduled = true;
                agenda.add(this);
            }
        }

        abstract boolean propagate();
    }

    abstract class Binary extends Constraint {
        Binary(Variable left, Variable right) { super(left, right); }

        abstract long allowedLeft(Variable right);
        abstract long allowedRight(Variable left);

        @Override boolean propagate() { return scope[0].keep(allowedLeft(scope[1])) && scope[1].keep(allowedRight(scope[0])); }
    }

    final class Less extends Binary {
        Less(Variable left, Variable right) { super(left, right); }

        @Override long allowedLeft(Variable right) { return range(0, right.max() - 1); }
        @Override long allowedRight(Variable left) { return range(left.min() + 1, 62); }
    }

    final class NotAtDistance extends Binary {
        final int distance;

        NotAtDistance(Variable left, Variable right, int distance) {
            super(left, right);
            this.distance = distance;
        }

        @Override long allowedLeft(Variable right) { return right.size() > 1 ? -1 : ~(right.domain << distance | right.domain >>> distance); }
        @Override long allowedRight(Variable left) { return allowedLeft(left); }
    }

    final class AllDifferent extends Constraint {
        AllDifferent(Variable... scope) { super(scope); }

        @Override boolean propagate() {
            long taken = 0;
            for (Variable variable : scope) {
                if (variable.size() == 1) {
                    if ((taken & variable.domain) != 0) {
                        return false;
                    }
                    taken |= variable.domain;
                }
            }
            for (Variable variable : scope) {
                if (variable.size() > 1 && !variable.keep(~taken)) {
                    return false;
                }
            }
            return true;
        }
    }

    final class Sum extends Constraint {
        final int total;

        Sum(int total, Variable... scope) {
            super(scope);
            this.total = total;
        }

        @Override boolean propagate() {
            int least = 0;
            int most = 0;
            for (Variable variable : scope) {
                least += variable.min();
                most += variable.max();
            }
            for (Variable variable : scope) {
                if (!variable.keep(range(total - most + variable.max(), total - least + variable.min()))) {
                    return false;
                }
            }
            return true;
        }
    }

    private final List<Variable> variables = new ArrayList<>();
    private final Deque<Change> trail = new ArrayDeque<>();
    private final Queue<Constraint> agenda = new ArrayDeque<>();

    static long range(int low, int high) {
        return high < 0 || low > 62 ? 0 : -1L << Math.max(low, 0) & -1L >>> 63 - Math.min(high, 62);
    }

    boolean propagate() {
        boolean isConsistent = true;
        for (Constraint next = agenda.poll(); next != null; next = agenda.poll()) {
            next.isScheduled = false;
            isConsistent = isConsistent && next.propagate();
        }
        return isConsistent;
    }

    long countSolutions() {
        if (!propagate()) {
            return 0;
        }
        Variable tightest = null;
        for (Variable variable : variables) {
            if (variable.size() > 1 && (tightest == null || variable.size() < tightest.size())) {
                tightest = variable;
            }
        }
        if (tightest == null) {
            return 1;
        }
        long solutions = 0;
        for (long values = tightest.domain; values != 0; values &= values - 1) {
            int mark = trail.size();
            tightest.keep(Long.lowestOneBit(values));
            solutions += countSolutions();
            while (trail.size() > mark) {
                Change change = trail.pop();
                change.variable.domain = change.oldDomain;
            }
        }
        return solutions;
    }

    long queens(int count) {
        Variable[] rows = new Variable[count];
        for (int i = 0; i < count; i++) {
            rows[i] = new Variable(0, count - 1);
            for (int j = 0; j < i; j++) {
                new NotAtDistance(rows[i], rows[j], i - j);
            }
        }
        new AllDifferent(rows);
        new Less(rows[0], rows[count - 1]);
        return countSolutions();
    }

    long magicSquares(int corner) {
        Variable[] cells = new Variable[16];
        Arrays.setAll(cells, i -> i == 0 ? new Variable(corner, corner) : new Variable(1, 16));
        new AllDifferent(cells);
        for (int i = 0; i < 4; i++) {
            new Sum(34, cells[4 * i], cells[4 * i + 1], cells[4 * i + 2], cells[4 * i + 3]);
            new Sum(34, cells[i], cells[i + 4], cells[i + 8], cells[i + 12]);
        }
        new Sum(34, cells[0], cells[5], cells[10], cells[15]);
        new Sum(34, cells[3], cells[6], cells[9], cells[12]);
        new Less(cells[3], cells[12]);
        return countSolutions();
    }

    public static void main(String[] args) {
        int corner = 1 + new Harness.Rng(Harness.seed(args)).nextInt(4);
        Harness.run(args, () -> {
            long checksum = new ConstraintSolver().queens(10);
            for (int i = 0; i < 2; i++) {
                checksum = Harness.mix(checksum, new ConstraintSolver().magicSquares(corner + i));
            }
            return checksum;
        });
    }
}
