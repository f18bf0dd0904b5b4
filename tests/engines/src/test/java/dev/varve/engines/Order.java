package dev.varve.engines;

import static dev.varve.engines.Rows.concat;
import static dev.varve.engines.Rows.row;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;

/**
 * A row with a value of every type, which follow from its id and its revision. From revision 2 on,
 * {@code quantity} is a long and there is a column {@code coupon}.
 */
record Order(long id, int revision) {
  static final List<String> COLUMNS =
      List.of(
          "id BIGINT",
          "region VARCHAR",
          "quantity INTEGER",
          "paid BOOLEAN",
          "rating FLOAT",
          "weight DOUBLE",
          "price DECIMAL(9,2)",
          "total DECIMAL(18,4)",
          "huge DECIMAL(22,2)",
          "widest DECIMAL(38,0)",
          "shipped DATE",
          "noted TIMESTAMP",
          "placed TIMESTAMPTZ",
          "token BLOB",
          "address STRUCT(city VARCHAR, zip INTEGER)",
          "tags VARCHAR[]",
          "counts MAP(VARCHAR, BIGINT)");

  /** The columns of {@link #asRead}. Engines return nested values in classes of their own. */
  static String selection(Engine engine) {
    return "id, region, CAST(quantity AS BIGINT), paid, rating, weight, price, total, huge, widest, shipped, noted, placed, token, o.address.city, o.address.zip, %s, %s"
        .formatted(engine.element("tags", "2"), engine.element("counts", "'edits'"));
  }

  String region() {
    return id % 7 == 0 ? null : List.of("east", "nörth", "a/b c").get((int) id % 3);
  }

  long quantity() {
    return revision < 2 ? id + revision : id + 5_000_000_000L;
  }

  BigDecimal price() {
    return BigDecimal.valueOf(id * 25 - 1000 + revision, 2);
  }

  String coupon() {
    return revision < 2 ? null : "C" + id;
  }

  List<Object> asWritten() {
    List<Object> nested =
        row(
            "{'city': city%d, 'zip': %d}".formatted(id, revision),
            "[first, tag%d]".formatted(id),
            "{edits=%d}".formatted(revision));
    return concat(concat(flat(), nested), revision < 2 ? row() : row(coupon()));
  }

  List<Object> asRead() {
    return concat(flat(), row("city" + id, revision, "tag" + id, (long) revision));
  }

  private List<Object> flat() {
    return row(
        id,
        region(),
        quantity(),
        id % 2 == 0,
        id / 4f,
        id % 5 == 0 ? null : id / -8d,
        price(),
        BigDecimal.valueOf(id * 1_000_000_000_001L, 4),
        new BigDecimal("-9999999999999999999.99").add(BigDecimal.valueOf(id)),
        new BigDecimal("9".repeat(38)).subtract(BigDecimal.valueOf(id)),
        LocalDate.of(1969, 12, 1).plusDays(id),
        LocalDateTime.parse("1969-12-31T23:00:00.000001").plusMinutes(id),
        Instant.parse("2024-03-01T00:00:00.999999Z").plusSeconds(id * 1800),
        Binary.of(new byte[] {(byte) id, -1, 0}));
  }
}
