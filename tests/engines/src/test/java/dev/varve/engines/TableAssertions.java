package dev.varve.engines;

import static dev.varve.engines.Rows.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;

/** Whole-table comparisons of what Spark reads with what a source table expects. */
final class TableAssertions {
  private TableAssertions() {}

  static void assertAllTables(Spark spark, SourceTable source) {
    assertMirror(spark, source);
    assertHistory(spark, source);
    assertChangelog(spark, source);
  }

  static void assertMirror(Spark spark, SourceTable source) {
    assertTable(spark, source, "", source.mirror());
  }

  static void assertHistory(Spark spark, SourceTable source) {
    assertTable(
        spark,
        source,
        "__history",
        source.history(),
        "_valid_from",
        "_valid_to",
        "_is_current",
        "_ended_by");
  }

  static void assertChangelog(Spark spark, SourceTable source) {
    assertTable(spark, source, "__changes", source.changelog(), "_changed_at");
  }

  /** Guards a test of deletes against passing because the files were simply rewritten. */
  static void assertHasOnlyPositionDeletes(Spark spark, String table) {
    assertThat(spark.query("SELECT DISTINCT content FROM main." + table + ".delete_files"))
        .as("Kinds of delete file in %s", table)
        .containsExactly(List.of(1));
  }

  private static void assertTable(
      Spark spark,
      SourceTable source,
      String suffix,
      List<List<Object>> expected,
      String... addedColumns) {
    String table = source.name() + suffix;
    String[] columns =
        Stream.concat(source.columns().stream(), Stream.of(addedColumns)).toArray(String[]::new);
    assertSameRows(table, Spark.rows(spark.table(table).selectExpr(columns)), expected);
  }
}
