package dev.varve.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Command;
import dev.varve.testing.Pipeline;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What query and explain make of another engine's changes, before a run has seen them. */
@Tag("slow")
class QueryBesideOtherEnginesTest {
  private Pipeline pipeline;

  @BeforeEach
  void load(@TempDir Path folder) {
    pipeline =
        Pipeline.in(folder)
            .settings("defaults: {key: id, write_mode: deletion_vectors}")
            .write("items/a.json", event(1) + event(2));
    pipeline.run();
  }

  @Test
  void pastComesFromTheChangelogOnceHistoryIsChanged() {
    change("main.items__history", table -> OtherEngine.deleteWhere(table, "id", 1L));

    assertThat(
            varve(
                    "query",
                    "--output",
                    "csv",
                    "--as-of",
                    "2030-01-01",
                    "select id from items order by id")
                .out()
                .lines())
        .containsExactly("id", "1", "2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"main.items__changes", "varve.ledger"})
  void changedRecordOfInputIsNotTrusted(String name) {
    change(name, table -> table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit());

    for (Command command :
        new Command[] {
          varve("query", "--as-of", "2030-01-01", "from items"), varve("explain", "items", "id=1")
        }) {
      assertThat(command.status()).as(command.out()).isEqualTo(1);
      assertThat(command.err()).contains(name, "Put it back as Varve left it");
    }
  }

  @Test
  void oldFilesShowInitialDefaults() {
    change(
        "main.items",
        table ->
            table
                .updateSchema()
                .addColumn("word", Types.StringType.get(), Literal.of("it's"))
                .addColumn("flag", Types.BooleanType.get(), Literal.of(true))
                .addColumn(
                    "price", Types.DecimalType.of(12, 9), Literal.of(new BigDecimal("0.000000015")))
                .addColumn("day", Types.DateType.get(), Literal.of(1))
                .addColumn("clock", Types.TimeType.get(), Literal.of(60_000_000L))
                .addColumn("moment", Types.TimestampType.withZone(), Literal.of(1_500_000L))
                .addColumn(
                    "bytes",
                    Types.BinaryType.get(),
                    Literal.of(ByteBuffer.wrap(new byte[] {0, -1})))
                .addColumn("size", "depth", Types.IntegerType.get(), null, Literal.of(7))
                .addColumn("parts", "spare", Types.DoubleType.get(), null, Literal.of(0.5))
                .commit());
    change(
        "main.items",
        table -> table.updateSchema().updateColumnDefault("word", Literal.of("later")).commit());

    Command query =
        varve(
            "query",
            "--output",
            "csv",
            "select word, flag, price, day, clock, moment, bytes, size.depth, parts[1].spare from"
                + " items where id = 1 and flag and size.depth = 7");

    assertThat(query.out().lines().skip(1))
        .as(query.err())
        .containsExactly(
            "it's,true,0.000000015,1970-01-02,00:01:00,1970-01-01 00:00:01.5+00,00FF,7,0.5");
  }

  private static String event(int id) {
    return """
    {"op":"c","source":{"ts_ms":1709251200000},"after":{"id":%d,"size":{"width":3},"parts":[{"n":1}]}}
    """
        .formatted(id);
  }

  private void change(String name, Consumer<Table> change) {
    pipeline.lake().alter(name, change);
  }

  private Command varve(Object... words) {
    return Command.varve(
        Stream.concat(Stream.of(words), Stream.of("--config", pipeline.settingsFile())).toArray());
  }
}
