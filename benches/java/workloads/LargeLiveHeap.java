// Replaces entries of a table that keeps about 200 MB alive for each unit of size, so size 10 is a 2 GB live heap.
// @options -Xmx4g
public final class LargeLiveHeap {
    private static final int SHARD_LENGTH = 1000;

    record Entry(long key, long[] values) {
        Entry(long key) { this(key, new long[20]); }
    }

    public static void main(String[] args) {
        Harness.Rng rng = new Harness.Rng(Harness.seed(args));
        Entry[][] shards = new Entry[1000 * Harness.size(args)][SHARD_LENGTH];
        for (Entry[] shard : shards) {
            for (int i = 0; i < shard.length; i++) shard[i] = new Entry(i);
        }
        Harness.run(args, () -> {
            long checksum = 0;
            for (int i = 0; i < shards.length * 200; i++) {
                Entry[] shard = shards[rng.nextInt(shards.length)];
                int place = rng.nextInt(SHARD_LENGTH);
                checksum = Harness.mix(checksum, shard[place].key + shard[place].values.length);
                shard[place] = new Entry(checksum);
            }
            return checksum;
        });
    }
}
