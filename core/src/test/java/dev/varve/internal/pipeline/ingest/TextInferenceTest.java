package dev.varve.internal.pipeline.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.InMemory;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlRewrite;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.text.ScannedField;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextInferenceTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  private static final TimeText TIMES = new TimeText(ZoneOffset.UTC, null);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          7;-12                                     | long
          7;19.99;0.125                             | decimal(22,3)
          +3.238e+01                                | double
          true;FALSE                                | boolean
          2024-03-01                                | date
          2024-03-01;2024-03-01 10:00:00            | timestamp
          2024-03-01T10:00:00Z                      | timestamptz
          2024-03-01 10:00:00;2024-03-01T10:00:00Z  | string
          7;00123                                   | string
          +7                                        | string
          7;true                                    | string
          """)
  void typeLosesNothingHoweverTheValuesAreCut(String values, String type) {
    String[] each = values.split(";", -1);

    assertThat(infer(Map.of(), slice("insert", each))).containsExactly("v " + type);
    assertThat(
            infer(
                Map.of(),
                Stream.of(each).map(value -> slice("insert", value)).toArray(CheckedSlice[]::new)))
        .containsExactly("v " + type);
  }

  @ParameterizedTest
  @CsvSource({"7, long", "1.10, string"})
  void keyIsAPlainIntegerOrText(String value, String type) {
    assertThat(infer(Map.of("key", "v"), slice("insert", value))).containsExactly("v " + type);
  }

  @Test
  void ofADeleteOnlyTheKeyDecides() {
    assertThat(infer(Map.of(), slice("insert", "7"), slice("delete", "n/a")))
        .containsExactly("v long");
    assertThat(infer(Map.of("key", "v"), slice("insert", "7"), slice("delete", "n/a")))
        .containsExactly("v string");
  }

  @Test
  void splitMovesTheRarerValuesToASibling() {
    assertThat(infer(Map.of("on_type_conflict", "split"), slice("insert", "7", "8", "n/a")))
        .containsExactly("v long", "v__string string");
  }

  /** The name and type of each column that the column {@code v} becomes. */
  private static List<String> infer(Map<String, String> settings, CheckedSlice... slices) {
    TableSettings table = TableSettings.of(new SettingsNode("", Json.tree(settings)));
    return TextInference.decide(DUCKDB.session(), List.of(slices), table, Schema.EMPTY)
        .get(0)
        .values()
        .stream()
        .map(column -> column.name() + " " + column.type().spelling())
        .toList();
  }

  private static CheckedSlice slice(String operation, String... values) {
    Sql text = Slice.alias(0);
    Relation rows =
        DUCKDB
            .session()
            .keep(
                "given",
                Relation.ofQuery(
                    Sql.of(
                        "SELECT %s AS op, NULL::VARCHAR AS problem, unnest([%s]) AS %s",
                        Sql.literal(operation), Sql.list(List.of(values), Sql::literal), text),
                    "op",
                    "problem",
                    text.name()));
    Type string = Type.Scalar.STRING;
    TextProfile anything =
        new TextProfile(TimeText.Form.ANY, false, false, ScannedField.NONE.withMarked(false));
    return new CheckedSlice(
        new Slice(
            rows,
            List.of(new Field("v", string)),
            Slice.Form.TEXT,
            Map.of(),
            text,
            RawLayout.json(List.of("v")),
            List.of()),
        List.of(
            new IncomingColumn(
                "v", text, text, string, SqlRewrite.NONE, anything, text, string, true, false)),
        TIMES,
        new FieldRoles(null, null, List.of(), List.of(), Map.of()),
        StampRecord.NONE);
  }
}
