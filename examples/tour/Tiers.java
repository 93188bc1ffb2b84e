/** A method that gets hot by being called, and one that gets hot in a loop. */
public class Tiers {
    static int mix(int hash, int value) {
        return hash * 31 + value;
    }

    public static void main(String[] args) {
        int hash = 0;
        for (int i = 0; i < 50_000_000; i++) {
            hash = mix(mix(hash, i), 7);
        }
        System.out.println(hash);
    }
}
