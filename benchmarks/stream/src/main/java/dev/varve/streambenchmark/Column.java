package dev.varve.streambenchmark;

import java.math.BigDecimal;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One of the 19 columns besides the key.
 *
 * @param avro its type, as Debezium's converter writes it
 * @param values makes a value from a random number
 * @param typedSql turns the lake's value back into the message's, where a schema gave it a type
 */
record Column(String name, String avro, LongFunction<@Nullable Object> values, String typedSql) {
  private static final String DECIMAL =
      "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":12,\"scale\":2}";
  private static final String DATE =
      "{\"type\":\"int\",\"connect.name\":\"io.debezium.time.Date\"}";
  private static final String TIMESTAMP =
      "{\"type\":\"long\",\"connect.name\":\"io.debezium.time.MicroTimestamp\"}";
  private static final List<String> STATUSES = List.of("new", "paid", "packed", "sent", "returned");

  static final List<Column> ALL =
      List.of(
          plain("tenant_id", "int", n -> (int) (n % 200)),
          plain("customer_id", "long", n -> n % 10_000_000),
          plain("product_id", "long", n -> n % 100_000),
          plain("quantity", "int", n -> (int) (n % 20)),
          plain("priority", "int", n -> (int) (n % 5)),
          new Column("price", DECIMAL, n -> BigDecimal.valueOf(n % 100_000, 2), "%s"),
          new Column("total", DECIMAL, n -> BigDecimal.valueOf(n % 10_000_000, 2), "%s"),
          plain("weight", "double", n -> (double) (n % 5000) + 0.25),
          plain("score", "double", n -> (double) (n % 100) + 0.75),
          plain("is_gift", "boolean", n -> n % 7 == 0),
          plain("status", "string", n -> STATUSES.get((int) (n % STATUSES.size()))),
          plain("country", "string", n -> "C" + n % 50),
          plain("city", "string", n -> "City " + n % 5000),
          plain("email", "string", n -> "user" + n % 10_000_000 + "@example.com"),
          plain("reference", "string", Long::toHexString),
          plain("note", "string", n -> n % 3 == 0 ? null : "Leave it at door " + n % 1000),
          new Column("due_on", DATE, n -> (int) (19_000 + n % 1000), "%s - DATE '1970-01-01'"),
          new Column("created_at", TIMESTAMP, Column::micros, "epoch_us(%s)"),
          new Column("updated_at", TIMESTAMP, Column::micros, "epoch_us(%s)"));

  /** The values of an event's row, in the order of {@link #ALL}. */
  static List<@Nullable Object> valuesOf(long event) {
    SplittableRandom random = new SplittableRandom(event);
    return IntStream.range(0, ALL.size())
        .<@Nullable Object>mapToObj(i -> ALL.get(i).values().apply(random.nextLong(Long.MAX_VALUE)))
        .toList();
  }

  private static Column plain(String name, String type, LongFunction<@Nullable Object> values) {
    return new Column(name, '"' + type + '"', values, "%s");
  }

  private static long micros(long random) {
    return 1_600_000_000_000_000L + random % 100_000_000_000_000L;
  }
}
