package dev.varve.upkeep;

import static dev.varve.testing.FirstRelease.LONG_TEXT;
import static dev.varve.upkeep.Items.CHANGELOG;
import static dev.varve.upkeep.Items.HISTORY;
import static dev.varve.upkeep.Items.MIRROR;
import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.expressions.Expressions.equal;
import static org.apache.iceberg.expressions.Expressions.greaterThan;
import static org.apache.iceberg.expressions.Expressions.isNaN;
import static org.apache.iceberg.expressions.Expressions.lessThan;
import static org.apache.iceberg.expressions.Expressions.startsWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.ExitStatus;
import dev.varve.MaintainOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.internal.base.sql.Sql;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.iceberg.Accessor;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.NaNUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Files of several row groups, of which one holds values that are hard to bound. */
@Execution(CONCURRENT)
@Tag("slow")
class ColumnBoundsTest {
  private static final int ROWS = 130_000;

  /** A column's value in row 1, in row 2, and in row {@code n}. */
  private record Values(String name, String type, String first, String second, String usual) {
    String sql() {
      return "CASE n WHEN 1 THEN (%2$s)::%1$s WHEN 2 THEN (%3$s)::%1$s ELSE (%4$s)::%1$s END AS %5$s"
          .formatted(type, first, second, usual, name);
    }
  }

  private static final List<Values> COLUMNS =
      List.of(
          new Values("ratio", "DOUBLE", "'nan'", "-5", "n"),
          new Values("share", "FLOAT", "'nan'", "-5", "n"),
          new Values("endless", "DOUBLE", "'inf'", "'-inf'", "n"),
          new Values("zero", "DOUBLE", "'-0.0'", "NULL", "n"),
          new Values("chinese", "VARCHAR", "repeat('中', 90)", "''", "'t' || n"),
          new Values("latin", "VARCHAR", "repeat('z', 300)", "repeat('a', 300)", "'t' || n"),
          new Values("highest", "VARCHAR", "repeat(chr(1114111), 20)", "NULL", "'t'"),
          new Values("gap", "VARCHAR", "repeat(chr(55295), 20)", "NULL", "'t'"),
          new Values("bytes", "BLOB", "unhex(repeat('ff', 300))", "unhex('00')", "'t'"),
          new Values("few_bytes", "BLOB", "unhex(repeat('ff', 20))", "unhex('00')", "'t'"),
          new Values("narrow", "DECIMAL(4, 1)", "999.9", "-999.9", "1"),
          new Values("medium", "DECIMAL(18, 0)", "repeat('9', 18)", "-1", "n"),
          new Values("wide", "DECIMAL(38, 0)", "repeat('9', 38)", "'-' || repeat('9', 38)", "n"),
          new Values("big", "BIGINT", "'" + Long.MAX_VALUE + "'", "'" + Long.MIN_VALUE + "'", "n"),
          new Values("born", "DATE", "'9999-12-31'", "'0001-01-01'", "'2024-01-01'"),
          new Values(
              "seen", "TIMESTAMP", "'9999-12-31 23:59:59.999999'", "'0001-01-01'", "'2024-01-01'"),
          new Values("opens", "TIME", "'23:59:59.999999'", "'00:00:00'", "'12:00:00'"),
          new Values("token", "UUID", "repeat('f', 32)", "repeat('0', 32)", "repeat('7', 32)"),
          new Values("flag", "BOOLEAN", "true", "NULL", "false"),
          new Values("sparse", "INTEGER", "7", "NULL", "NULL"),
          new Values(
              "place",
              "STRUCT(x DOUBLE, label VARCHAR)",
              "{x: 'nan'::DOUBLE, label: repeat('中', 90)}",
              "NULL",
              "{x: n, label: 't'}"));

  @TempDir Path folder;

  @Test
  void boundsCoverEveryValueAfterALoadAMergeACompactionAndAnErasure() throws SQLException {
    Pipeline pipeline = loaded(Pipeline.in(folder));
    assertBoundsHold(pipeline, MIRROR, HISTORY, CHANGELOG);

    write(pipeline, "20240302-000000000", "'U'", "2024-03-02", "range(1, 3)", "1");
    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(pipeline.lake().deadRows(MIRROR)).isEqualTo(2);
    assertFiltersFindTheRows(pipeline, MIRROR);

    Varve varve = Varve.open(Settings.load(pipeline.settingsFile()));
    varve.maintain(MaintainOptions.defaults());
    assertThat(pipeline.lake().deadRows(MIRROR)).isZero();
    assertBoundsHold(pipeline, MIRROR);

    varve.erase(MIRROR, List.of(Map.of("id", "9")));
    assertBoundsHold(pipeline, MIRROR, CHANGELOG);
  }

  @Test
  void boundsCoverEveryValueOfFilesThatTasksWrote() throws SQLException {
    assertBoundsHold(loaded(Pipeline.in(folder).inTasksOf("1GB")), MIRROR, CHANGELOG);
  }

  @ParameterizedTest
  @EnumSource
  void mergeFindsKeysInARowGroupWithoutBounds(Format format) {
    StringBuilder load = new StringBuilder("Op,ts,id,v\nI,2024-03-01,a1,0\nI,2024-03-01,a2,0\n");
    load.append("I,2024-03-01,").append(LONG_TEXT).append(",0\n");
    for (int n = 0; n < ROWS; n++) {
      load.append("I,2024-03-01,k").append(n).append(",0\n");
    }
    Pipeline pipeline = Pipeline.in(folder, format).settings("defaults: {key: [id], time: ts}");
    pipeline.write("items/LOAD00000001.csv", load.toString()).run();

    pipeline.write("items/2.csv", "Op,ts,id,v\nU,2024-03-02,a1,1\nD,2024-03-02,a2,0\n").run();

    assertThat(pipeline.tables().lines(MIRROR, "id", "v"))
        .filteredOn(line -> !line.startsWith("k"))
        .containsExactly("a1 | 1", LONG_TEXT + " | 0");
  }

  private static Pipeline loaded(Pipeline pipeline) throws SQLException {
    pipeline.settings("defaults: {key: [id], time: ts, rewrite_below: 0, upkeep: {when: manual}}");
    write(pipeline, "LOAD00000001", "'I'", "2024-03-01", "range(1, %d)".formatted(ROWS + 1), "0");
    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);
    return pipeline;
  }

  private static void write(
      Pipeline pipeline, String name, String operation, String day, String numbers, String revision)
      throws SQLException {
    Path file = pipeline.sourceFolder().resolve("items").resolve(name + ".parquet");
    Folders.create(file.getParent());
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false");
      statement.execute(
          "COPY (SELECT %s AS Op, TIMESTAMP '%s' AS ts, n AS id, %s AS revision, %s FROM %s t(n)) TO %s (ROW_GROUP_SIZE %d)"
              .formatted(
                  operation,
                  day,
                  revision,
                  COLUMNS.stream().map(Values::sql).collect(joining(", ")),
                  numbers,
                  Sql.literal(file.toString()),
                  2 * ROWS));
    }
  }

  private static void assertBoundsHold(Pipeline pipeline, String... tables) {
    for (String name : tables) {
      List<DataFile> files =
          pipeline.lake().inspect(name, ColumnBoundsTest::checkedFiles).orElseThrow();
      assertThat(files)
          .as("row groups of %s", name)
          .anyMatch(file -> file.splitOffsets().size() > 1);
    }
    assertFiltersFindTheRows(pipeline, MIRROR);
  }

  private static void assertFiltersFindTheRows(Pipeline pipeline, String table) {
    Map<Expression, Long> ids =
        Map.of(
            isNaN("ratio"), 1L,
            lessThan("ratio", 0.0), 2L,
            equal("share", -5f), 2L,
            equal("chinese", LONG_TEXT), 1L,
            startsWith("latin", "z".repeat(280)), 1L,
            greaterThan("bytes", ByteBuffer.wrap(new byte[] {'u'})), 1L,
            equal("sparse", 7), 1L);
    ids.forEach(
        (filter, id) ->
            assertThat(pipeline.lake().rows(table, filter))
                .as("%s", filter)
                .extracting(row -> row.get("id"))
                .containsExactly(id));
  }

  /** Holds each file's entry against its rows. */
  private static List<DataFile> checkedFiles(Table table) {
    Schema schema = table.schema();
    List<DataFile> files = OtherEngine.tasks(table).stream().map(FileScanTask::file).toList();
    for (DataFile file : files) {
      List<StructLike> rows = new ArrayList<>();
      try (CloseableIterable<StructLike> read =
          Parquet.read(table.io().newInputFile(file.location()))
              .project(schema)
              .createReaderFunc(stored -> InternalReader.create(schema, stored))
              .build()) {
        read.forEach(rows::add);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      assertThat(file.lowerBounds()).containsKey(schema.findField("id").fieldId());
      for (int id : file.valueCounts().keySet()) {
        Accessor<StructLike> column = schema.accessorForField(id);
        assertDescribes(
            file,
            id,
            column.type(),
            rows.stream().map(column::get).toList(),
            table.name() + " " + schema.findColumnName(id));
      }
    }
    return files;
  }

  private static void assertDescribes(
      DataFile file, int id, Type type, List<Object> values, String column) {
    assertThat(file.valueCounts().get(id)).as("values of %s", column).isEqualTo(values.size());
    assertThat(file.nullValueCounts().get(id))
        .as("NULLs of %s", column)
        .isEqualTo(values.stream().filter(Objects::isNull).count());
    if (file.nanValueCounts() != null && file.nanValueCounts().containsKey(id)) {
      assertThat(file.nanValueCounts().get(id))
          .as("NaNs of %s", column)
          .isEqualTo(values.stream().filter(NaNUtil::isNaN).count());
    }
    Comparator<Object> order = Comparators.forType(type.asPrimitiveType());
    Object low = Conversions.fromByteBuffer(type, file.lowerBounds().get(id));
    Object high = Conversions.fromByteBuffer(type, file.upperBounds().get(id));
    Predicate<Object> outside =
        value ->
            (low != null && order.compare(value, low) < 0)
                || (high != null && order.compare(value, high) > 0);
    assertThat(values.stream().filter(Objects::nonNull).filter(outside).limit(3))
        .as("outside the bounds of %s", column)
        .isEmpty();
  }
}
