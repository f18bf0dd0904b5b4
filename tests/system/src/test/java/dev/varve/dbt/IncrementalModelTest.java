package dev.varve.dbt;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the model in docs/how-to/dbt.md as dbt's merge strategy would, on rows that Iceberg has
 * read.
 */
class IncrementalModelTest {
  private static final String[] COLUMNS = {"order_id", "status", "total"};

  @TempDir Path folder;
  private Pipeline pipeline;
  private Connection duckdb;
  private String model;

  @Test
  void followsTheMirrorThroughLateChangesAndEveryKindOfDelete() throws Exception {
    model = between(Files.readString(Path.of("../../docs/how-to/dbt.md")), "```sql\n", "```");
    pipeline =
        Pipeline.in(folder)
            .settings(
                "defaults: {key: order_id, time: ts, columns: {ts: timestamp, order_id: long,"
                    + " status: string, total: long, BI_order_id: long}}");
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:")) {
      duckdb = connection;

      apply(
          "LOAD00000001.csv",
          "2024-03-01,1,open,1\n2024-03-01,2,open,2\n2024-03-01,3,open,3\n2024-03-01,4,open,4\n");
      execute("CREATE TABLE model AS " + select(false));

      apply("a.csv", "U,2024-03-09,1,paid,1,\nD,2024-03-09,2,,,\nI,2024-03-09,5,open,5,\n");
      assertThat(increment()).as("rows read").isEqualTo(2);

      // Older than all that the model has seen, and a change of key.
      apply("b.csv", "U,2024-03-02,3,late,3,\nU,2024-03-02,6,open,4,4\n");
      assertThat(increment()).isEqualTo(2);

      // Order 5 now never lasted, so even history has no row that tells of it.
      apply("c.csv", "D,2024-03-09,5,,,\n");
      assertThat(increment()).isZero();

      apply("LOAD00000001.csv", "2024-03-20,1,paid,1\n2024-03-20,2,back,2\n2024-03-20,6,open,4\n");
      assertThat(increment()).isOne();
      assertThat(rows()).containsExactly("1 | paid | 1", "2 | back | 2", "6 | open | 4");

      apply("d.csv", "D,2024-03-21,1,,,\nD,2024-03-21,2,,,\nD,2024-03-21,6,,,\n");
      assertThat(increment()).isZero();
      apply("e.csv", "I,2024-03-22,7,open,7,\n");
      assertThat(increment()).isOne();
    }
  }

  private void apply(String file, String rows) throws SQLException {
    assertThat(pipeline.write("shop/orders/" + file, rows).run().exitStatus())
        .isEqualTo(ExitStatus.DONE);
    execute(
        "CREATE OR REPLACE TABLE mirror (order_id BIGINT, status TEXT, total BIGINT, _applied_at"
            + " TIMESTAMPTZ)");
    try (PreparedStatement insert =
        duckdb.prepareStatement("INSERT INTO mirror VALUES (?, ?, ?, ?)")) {
      for (Row row : pipeline.lake().rows("shop.orders")) {
        for (int i = 0; i < COLUMNS.length; i++) {
          insert.setObject(i + 1, row.get(COLUMNS[i]));
        }
        insert.setString(4, row.line("_applied_at"));
        insert.execute();
      }
    }
  }

  /** Returns how many rows the model selected, once it equals the mirror. */
  private int increment() throws SQLException {
    String key = between(model, "unique_key='", "'");
    execute("CREATE OR REPLACE TABLE fresh AS " + select(true));
    execute("DELETE FROM model WHERE %1$s IN (SELECT %1$s FROM fresh)".formatted(key));
    int fresh = execute("INSERT INTO model SELECT * FROM fresh");
    execute(named(between(model, "post_hook=\"", "\"")));
    assertThat(rows()).isEqualTo(pipeline.lake().lines("shop.orders", COLUMNS));
    return fresh;
  }

  private String select(boolean incremental) {
    String body = model.substring(model.indexOf("\n) }}") + 5);
    return named(
        body.replaceAll(
            "(?s)\\{% if is_incremental\\(\\) %}(.*?)\\{% endif %}", incremental ? "$1" : ""));
  }

  private static String named(String sql) {
    return sql.replace("{{ this }}", "model").replace("{{ source('shop', 'orders') }}", "mirror");
  }

  private List<String> rows() throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement sql = duckdb.createStatement();
        ResultSet found =
            sql.executeQuery(
                "SELECT concat_ws(' | ', order_id, status, total) FROM model ORDER BY 1")) {
      while (found.next()) {
        rows.add(found.getString(1));
      }
    }
    return rows;
  }

  private int execute(String statement) throws SQLException {
    try (Statement sql = duckdb.createStatement()) {
      return sql.executeUpdate(statement);
    }
  }

  private static String between(String text, String open, String close) {
    return requireNonNull(StringUtils.substringBetween(text, open, close), open);
  }
}
