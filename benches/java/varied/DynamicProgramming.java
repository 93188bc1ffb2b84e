// Table-filling kernels: sequence alignment, a knapsack, shortest paths, matrix chains and the likeliest hidden states.
import java.util.Arrays;

public final class DynamicProgramming {
    private static final int SEQUENCE_LENGTH = 1000;
    private static final int ITEMS = 200;
    private static final int CAPACITY = 15_000;
    private static final int CITIES = 150;
    private static final int MATRICES = 200;
    private static final int STATES = 40;
    private static final int OBSERVATIONS = 1200;

    /** The best local alignment, where opening a gap costs more than extending one. */
    static int align(String first, String second) {
        int[] above = new int[second.length() + 1];
        int[] row = new int[second.length() + 1];
        int[] verticalGap = new int[second.length() + 1];
        int best = 0;
        for (int i = 1; i <= first.length(); i++) {
            int horizontalGap = 0;
            for (int j = 1; j <= second.length(); j++) {
                verticalGap[j] = Math.max(verticalGap[j] - 1, above[j] - 4);
                horizontalGap = Math.max(horizontalGap - 1, row[j - 1] - 4);
                int diagonal = above[j - 1] + (first.charAt(i - 1) == second.charAt(j - 1) ? 3 : -2);
                row[j] = Math.max(Math.max(0, diagonal), Math.max(verticalGap[j], horizontalGap));
                best = Math.max(best, row[j]);
            }
            int[] spare = above;
            above = row;
            row = spare;
        }
        return best;
    }

    static long knapsack(int[] weights, int[] values) {
        long[] best = new long[CAPACITY + 1];
        for (int item = 0; item < weights.length; item++) {
            for (int room = CAPACITY; room >= weights[item]; room--) {
                best[room] = Math.max(best[room], best[room - weights[item]] + values[item]);
            }
        }
        return best[CAPACITY];
    }

    static int shortestPaths(int[][] distance) {
        for (int via = 0; via < distance.length; via++) {
            for (int from = 0; from < distance.length; from++) {
                for (int to = 0; to < distance.length; to++) {
                    if (distance[from][via] + distance[via][to] < distance[from][to]) {
                        distance[from][to] = distance[from][via] + distance[via][to];
                    }
                }
            }
        }
        return Arrays.deepHashCode(distance);
    }

    static long cheapestProduct(int[] sides) {
        int count = sides.length - 1;
        long[][] cost = new long[count][count];
        for (int span = 1; span < count; span++) {
            for (int first = 0; first + span < count; first++) {
                int last = first + span;
                long cheapest = Long.MAX_VALUE;
                for (int split = first; split < last; split++) {
                    long product = (long) sides[first] * sides[split + 1] * sides[last + 1];
                    cheapest = Math.min(cheapest, cost[first][split] + cost[split + 1][last] + product);
                }
                cost[first][last] = cheapest;
            }
        }
        return cost[0][count - 1];
    }

    /** Viterbi's algorithm, with scores that add. */
    static long likeliestPath(double[][] transition, double[][] emission, int[] observed) {
        byte[][] cameFrom = new byte[observed.length][STATES];
        double[] score = new double[STATES];
        for (int time = 0; time < observed.length; time++) {
            double[] next = new double[STATES];
            for (int state = 0; state < STATES; state++) {
                double best = Double.NEGATIVE_INFINITY;
                for (int previous = 0; previous < STATES; previous++) {
                    double candidate = score[previous] + transition[previous][state];
                    if (candidate > best) {
                        best = candidate;
                        cameFrom[time][state] = (byte) previous;
                    }
                }
                next[state] = best + emission[state][observed[time]];
            }
            score = next;
        }
        long checksum = 0;
        int state = 0;
        for (int time = observed.length - 1; time >= 0; time--) {
            state = cameFrom[time][state];
            checksum = Harness.mix(checksum, state);
        }
        return checksum;
    }

    static int[] numbers(Harness.Rng rng, int count, int low, int high) {
        int[] numbers = new int[count];
        Arrays.setAll(numbers, i -> low + rng.nextInt(high - low));
        return numbers;
    }

    static String sequence(Harness.Rng rng) {
        return new String(numbers(rng, SEQUENCE_LENGTH, 'a', 'e'), 0, SEQUENCE_LENGTH);
    }

    static double[][] scores(Harness.Rng rng) {
        double[][] scores = new double[STATES][STATES];
        for (double[] row : scores) {
            Arrays.setAll(row, i -> -5 * rng.nextDouble());
        }
        return scores;
    }

    public static void main(String[] args) {
        Harness.Rng rng = new Harness.Rng(Harness.seed(args));
        Harness.run(args, () -> {
            int[][] distance = new int[CITIES][];
            Arrays.setAll(distance, i -> numbers(rng, CITIES, 1, 1000));
            long checksum = align(sequence(rng), sequence(rng));
            checksum = Harness.mix(checksum, knapsack(numbers(rng, ITEMS, 10, 400), numbers(rng, ITEMS, 1, 1000)));
            checksum = Harness.mix(checksum, shortestPaths(distance));
            checksum = Harness.mix(checksum, cheapestProduct(numbers(rng, MATRICES + 1, 2, 100)));
            return Harness.mix(checksum, likeliestPath(scores(rng), scores(rng), numbers(rng, OBSERVATIONS, 0, STATES)));
        });
    }
}
