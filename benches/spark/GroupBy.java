import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** `GroupBy ITERATIONS` repeats a query of 20 million rows. It prints `iteration <ns>` to stderr after each, and the result. */
public class GroupBy {
    static final String QUERY = """
        select id * 7919 % 1000 as shop, count(*), sum(id % 97), max(hash(id)), sum(length(cast(id as string)))
        from range(0, 20000000, 1, 2) group by shop order by shop""";

    public static void main(String[] args) {
        SparkSession.Builder builder = SparkSession.builder().master("local[2]").config("spark.log.level", "ERROR");
        builder.config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1");
        builder.config("spark.ui.enabled", false).config("spark.sql.shuffle.partitions", 2);
        try (SparkSession spark = builder.getOrCreate()) {
            List<Row> rows = List.of();
            for (int i = 0; i < Integer.parseInt(args[0]); i++) {
                long start = System.nanoTime();
                rows = spark.sql(QUERY).collectAsList();
                System.err.println("iteration " + (System.nanoTime() - start));
            }
            System.out.println("checksum " + rows.toString().hashCode());
        }
    }
}
