package dev.varve.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.KeyCounts;
import dev.varve.TableRun;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Pins the lake's formats. The files in {@code format-1} and {@code format-2} stand for users'
 * lakes: if a test here fails, the code needs a new format version and a migration, and the files
 * stay as they are.
 */
class StoredFormatTest {
  static Stream<Arguments> records() throws ClassNotFoundException {
    return Stream.of(
        Arguments.of("ledger-entries", LedgerEntry[].class),
        Arguments.of("changelog-marker", type("internal.state.changelog.ChangelogMarker")),
        Arguments.of("output-marker", type("internal.state.changelog.OutputMarker")),
        Arguments.of("reject-layout", type("internal.pipeline.source.RawLayout")),
        Arguments.of("patch", type("internal.pipeline.source.Patch$Step").arrayType()),
        Arguments.of("iceberg-last-commit", type("iceberg.LastCommit")),
        Arguments.of("delta-last-commit", type("delta.LastCommit")),
        Arguments.of("delta-manifests", type("delta.SymlinkManifests$State")),
        Arguments.of("delta-partitioning", type("internal.format.PartitionField").arrayType()),
        Arguments.of("hudi-journal-entry", type("hudi.State")),
        Arguments.of("database-copy", type("database.capture.Bookmark$Copied")),
        Arguments.of("postgres-shape", type("database.postgres.Shape")),
        Arguments.of("format-2/ledger-entries", LedgerEntry[].class),
        Arguments.of("format-2/patch", type("internal.pipeline.source.Patch$Step").arrayType()),
        Arguments.of("format-2/output-marker", type("internal.state.changelog.OutputMarker")),
        Arguments.of("format-2/reject-layout", type("internal.pipeline.source.RawLayout")),
        Arguments.of(
            "format-2/input-fields", type("internal.state.ledger.InputFields").arrayType()),
        Arguments.of(
            "format-2/changelog-marker", type("internal.state.changelog.ChangelogMarker")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("records")
  void aRecordIsReadWholeAndWrittenAsItWas(String name, Class<?> type) throws IOException {
    String stored = golden(name);

    String written = StoredJson.write(StoredJson.read(stored, type));

    assertThat(Json.read(written, JsonNode.class)).isEqualTo(Json.read(stored, JsonNode.class));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("records")
  void noStoredNameComesFromANameInJava(String name, Class<?> root) {
    Set<Class<?>> types = new LinkedHashSet<>();
    collect(root, types);

    assertThat(types).isNotEmpty();
    for (Class<?> type : types) {
      assertThat(type.getDeclaredFields())
          .filteredOn(
              field ->
                  type.isEnum()
                      ? field.isEnumConstant()
                      : !java.lang.reflect.Modifier.isStatic(field.getModifiers()))
          .allMatch(
              field ->
                  field.isAnnotationPresent(JsonProperty.class)
                      || field.isAnnotationPresent(JsonValue.class)
                      || field.isAnnotationPresent(JsonIgnore.class));
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "internal.state.ledger.InputStats$Trait, BEFORE_IMAGES PATCHES TOMBSTONES TRUNCATES"
        + " SNAPSHOT_ROWS UNPAIRED_INSERTS",
    "internal.state.ledger.LoadPart$Dating, SETTING ROWS NAME DATABASE MODIFIED OTHER_PART EPOCH"
        + " AFTER_CHANGES",
    "internal.pipeline.source.RawLayout$Form, DELIMITED JSON EVENT LOGGED",
    "internal.pipeline.source.Patch$Action, SET REMOVE TRUNCATE",
    "internal.format.PartitionField$Transform, IDENTITY YEAR MONTH DAY HOUR BUCKET TRUNCATE",
    "hudi.TableVersion, SIX NINE",
    "internal.state.ledger.Retraction$Action, RETRACT UNDO SUPERSEDE",
    "internal.state.ledger.InputField$Form, TYPED SPELT TEXT MIXED",
    "internal.state.ledger.InputFields$Stamps, LOCAL INSTANTS UNKNOWN"
  })
  void everyConstantKeepsItsWord(String name, String words) throws ClassNotFoundException {
    assertThat(StoredJson.read(StoredJson.write(type(name).getEnumConstants()), String[].class))
        .containsExactlyInAnyOrder(words.split(" "));
  }

  @Test
  void typesKeepTheirSpellings() {
    assertThat(Stream.of(Type.Scalar.values()).map(Type::spelling))
        .containsExactlyInAnyOrder(
            "unknown boolean int long float double date time timestamp timestamptz string binary"
                .split(" "));
  }

  @Test
  void addedColumnsKeepTheirNames() {
    assertThat(Stream.of(AddedColumn.values()).map(AddedColumn::standardName))
        .containsExactlyInAnyOrder(
            """
            _op _changed_at _sequence _source_file _row _input _batch _ingested_at _before _unavailable
            _as_written _topic _topic_partition _offset _captured_at _published_at _server _snapshot
            _patch _valid_from _valid_to _is_current _ended_by _is_deleted _applied_at\
            """
                .split("\\s"));
  }

  @Test
  void aRunKeepsTheNamesOfItsColumns() {
    assertThat(storedNames(TableRun.class))
        .containsExactly(
            """
            table run finished_at run_seconds cores memory_bytes seconds files rows_logged rows_rejected keys
            bytes_read bytes_written lag_seconds stop_reason pending_files held_loads schema_changes notes\
            """
                .split("\\s"));
    assertThat(storedNames(KeyCounts.class))
        .containsExactly("inserted", "updated", "deleted", "imputed", "unchanged");
  }

  @Test
  void anOriginMaySayWhetherItIsAFile() throws IOException {
    String plain = golden("ledger-entries");
    String saying =
        plain.replace("\"checksum\": \"a5d4\"", "\"checksum\": \"a5d4\", \"file\": true");

    assertThat(saying).isNotEqualTo(plain);
    assertThat(StoredJson.read(saying, LedgerEntry[].class))
        .isEqualTo(StoredJson.read(plain, LedgerEntry[].class));
  }

  @Test
  void aPartThatIsNotKnownIsRefusedByName() throws IOException {
    String later = golden("ledger-entries").replace("\"retry_of\": 2", "\"retracted\": true");

    assertThatThrownBy(() -> StoredJson.read(later, LedgerEntry[].class))
        .hasMessageContaining("'retracted'")
        .hasMessageContaining("upgrade Varve");
  }

  private static List<String> storedNames(Class<?> type) {
    return Stream.of(type.getRecordComponents())
        .map(part -> part.getAccessor().getAnnotation(JsonProperty.class).value())
        .toList();
  }

  /** Finds the records and enums that a type is made of. */
  private static void collect(java.lang.reflect.Type type, Set<Class<?>> found) {
    if (type instanceof ParameterizedType generic) {
      Stream.of(generic.getActualTypeArguments()).forEach(argument -> collect(argument, found));
    } else if (type instanceof Class<?> plain) {
      if (plain.isArray()) {
        collect(plain.componentType(), found);
      } else if (plain.isEnum()) {
        found.add(plain);
      } else if (plain.isRecord() && found.add(plain)) {
        for (RecordComponent part : plain.getRecordComponents()) {
          collect(part.getGenericType(), found);
        }
      }
    }
  }

  /** By name, since most are private to their packages. */
  private static Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName("dev.varve." + name);
  }

  private static String golden(String name) throws IOException {
    try (InputStream in =
        StoredFormatTest.class.getResourceAsStream(
            (name.contains("/") ? "/" : "/format-1/") + name + ".json")) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
