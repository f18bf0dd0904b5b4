package dev.varve.engines;

import static dev.varve.engines.Rows.row;

import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;

/** A table whose values lie where transforms go wrong: below zero, before 1970, on a boundary. */
final class Visits {
  private Visits() {}

  static SourceTable load(TestLake lake, String name) throws IOException, SQLException {
    SourceTable table =
        new SourceTable(
            lake,
            name,
            "id BIGINT",
            "tenant VARCHAR",
            "name VARCHAR",
            "quantity INTEGER",
            "amount DECIMAL(9,2)",
            "born DATE",
            "seen_at TIMESTAMP",
            "paid_at TIMESTAMPTZ");
    table.load(
        List.of(
            visit(-11, "a/b=c%20", "😀é😀é😀", -1, "-0.01", "1969-12-31T23:59:59.999999"),
            visit(-10, "", "", -10, "-1.50", "1899-12-31T23:30:01"),
            visit(0, "NULL", "abcd", 0, "0.00", "1970-01-01T00:00:00.000001"),
            visit(9, "acme", "abcde", 19, "1.28", "2024-02-29T23:59:59"),
            visit(10, "acme", "abc", 10, "1.49", "2024-02-29T23:00:01"),
            visit(1L << 40, "gone", "gone", 7, "7.00", "2000-01-01T00:00:01"),
            unknownVisit(20),
            unknownVisit(21)));
    return table;
  }

  /** Moves rows to other partitions, into and out of NULL's too, and empties one partition. */
  static void moveAndDelete(SourceTable table) throws IOException, SQLException {
    table.change(
        List.of(
            visit(10, "new tenant", "Zoë", -11, "-1.29", "1968-02-29T12:00:01"),
            visit(21, "acme", "abcde", 19, "1.28", "2024-02-29T23:59:59"),
            unknownVisit(9)),
        List.of(1L << 40));
  }

  static List<Object> visit(
      long id, String tenant, String name, int quantity, String amount, String time) {
    LocalDateTime moment = LocalDateTime.parse(time);
    return row(
        id,
        tenant,
        name,
        quantity,
        new BigDecimal(amount),
        moment.toLocalDate(),
        moment,
        moment.toInstant(ZoneOffset.UTC));
  }

  private static List<Object> unknownVisit(long id) {
    return row(id, null, null, null, null, null, null, null);
  }
}
