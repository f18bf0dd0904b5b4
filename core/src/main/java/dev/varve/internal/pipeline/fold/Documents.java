package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.number;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.exec.StoredRows;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Applies partial updates, in order, to the documents that came before them. The whole rows can be
 * far larger than the updates, so they go to files.
 */
final class Documents {
  /** DuckDB reads the rows of a file together, and its parser takes many times their size. */
  private static final long FILE_CHARACTERS = 2 << 20;

  /** Above the rowid of any event. */
  private static final long FIRST_HOLDER = 1L << 40;

  private final Session session;
  private final TableLog log;
  private final Filling filling;
  private final Relation events;
  private final List<Column> columns;
  private final Key key;
  private final boolean patched;

  private final List<Path> files = new ArrayList<>();
  private final Map<Sql, Long> bytes = new HashMap<>();
  private final StringBuilder unwritten = new StringBuilder();
  private long rows;
  private int longestLine;

  /** Whether the key at hand has a document so far. */
  private boolean live;

  private boolean lacksDocuments;

  /** Takes a table of events. */
  Documents(Session session, TableLog log, Filling filling, Relation events) {
    this.session = session;
    this.log = log;
    this.filling = filling;
    this.events = events;
    this.columns = log.schema().columns();
    this.key = log.key();
    this.patched =
        log.has(InputStats.Trait.PATCHES)
            && session.count(Sql.of("%s WHERE patch IS NOT NULL", events)) > 0;
  }

  /** Gives the partial updates in a small table of events their whole rows. */
  static void applyTo(Session session, TableLog log, Filling filling, Relation events) {
    Documents documents = new Documents(session, log, filling, events);
    documents.applyPatches();
    documents.wholeRows().ifPresent(rows -> documents.putInto(events, rows, List::of));
    documents.removeFiles();
  }

  /** Whether some event is a partial update. */
  boolean arePatched() {
    return patched;
  }

  /** Works out the whole row of each partial update. */
  void applyPatches() {
    ObjectNode document = Json.object();
    session.forEachOfMany(inOrder(), row -> apply(row, document));
    writeFile();
    if (lacksDocuments) {
      leaveOutUpdatesWithoutDocument();
    }
    session.rowSizes().add(rows, bytes.values().stream().mapToLong(Long::longValue).sum());
  }

  /**
   * An update whose document is rejected, or still to come, must not make a row of just its own
   * fields. As a delete of a key that is not live, it changes nothing.
   */
  private void leaveOutUpdatesWithoutDocument() {
    session.execute(
        SqlTemplate.of(
                """
                UPDATE ${events} SET op = 'D', patch = NULL WHERE rowid IN (
                  WITH ${filled}
                  SELECT event FROM filled
                  QUALIFY patch IS NOT NULL AND last_value(CASE WHEN patch IS NULL THEN op END IGNORE NULLS)
                    OVER (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING) IS DISTINCT FROM 'U')\
                """)
            .with("events", events)
            .with("filled", filling.stepsLeavingValues(events, SelectList.of()))
            .with("key", key)
            .sql());
  }

  /** About how much memory each column of the whole rows takes. */
  Map<Sql, Long> bytes() {
    return bytes;
  }

  /** The source's columns, input, row_no and holder, until {@link #removeFiles}. */
  Optional<Relation> wholeRows() {
    if (files.isEmpty()) {
      return Optional.empty();
    }
    SelectList typed = SelectList.of("input", "row_no", "holder");
    for (int i = 0; i < columns.size(); i++) {
      typed.with(
          Schema.alias(i),
          Conversion.fromText(Sql.of("texts[%s]", number(i + 1)), columns.get(i).type()));
    }
    return Optional.of(
        Relation.ofTable(
                SqlTemplate.of(
                        """
                        read_json(${files}, format = 'newline_delimited', maximum_object_size = ${longest},
                          hive_partitioning = false,
                          columns = {input: 'BIGINT', row_no: 'BIGINT', holder: 'BIGINT', texts: 'VARCHAR[]'})\
                        """)
                    .with("files", Sql.files(files))
                    .with("longest", Math.max(1 << 20, 4L * longestLine))
                    .sql(),
                List.of("input", "row_no", "holder", "texts"))
            .select(typed));
  }

  /** As {@link #wholeRows}, in a form that lasts, and in which a few rows are quickly found. */
  Optional<Relation> storedWholeRows() {
    return wholeRows().map(whole -> StoredRows.write(session, whole).relation(session));
  }

  /**
   * Gives the partial updates in a table of events their whole rows.
   *
   * @param columnsOf the columns, in both, that together stand for one of the source's
   */
  void putInto(Relation table, Relation whole, Function<Sql, List<Sql>> columnsOf) {
    List<Sql> all =
        log.schema().aliases().stream().flatMap(alias -> columnsOf.apply(alias).stream()).toList();
    session.execute(
        Sql.of(
            """
            UPDATE %s e SET %s FROM %s whole
            WHERE e.input = whole.input AND e.row_no = whole.row_no AND e.patch IS NOT NULL\
            """,
            table, Sql.list(all, column -> Sql.of("%1$s = whole.%1$s", column)), whole));
  }

  void removeFiles() {
    files.forEach(Scratch::remove);
    files.clear();
  }

  /** The events of each key that has a partial update. */
  private Sql inOrder() {
    List<Sql> texts = new ArrayList<>();
    for (Column column : columns) {
      Sql alias = Schema.alias(texts.size());
      Sql value = filling.carries(alias) ? Sql.of("e.%s", alias) : Sql.of("stored.%s", alias);
      texts.add(Conversion.toText(value, column.type()));
    }
    return SqlTemplate.of(
            """
            WITH ${filled}
            SELECT e.input, e.row_no, e.op = 'U', e.patch, opens, ${texts}
            FROM ${events} stored RIGHT JOIN (
              SELECT *, n = min(n) OVER (PARTITION BY ${key}) AS opens
              FROM filled QUALIFY count(patch) OVER (PARTITION BY ${key}) > 0) e ON stored.rowid = event
            ORDER BY ${order}, n\
            """)
        .with("filled", filling.stepsLeavingValues(events, SelectList.of()))
        .with("events", events)
        .with("key", key)
        .with("order", Sql.list(key.aliases(), part -> Sql.of("e.%s", part)))
        .with("texts", Sql.list(texts))
        .sql();
  }

  private void apply(ResultSet event, ObjectNode document) throws SQLException {
    ObjectNode given = Json.object();
    for (int i = 0; i < columns.size(); i++) {
      String text = event.getString(6 + i);
      if (text != null) {
        given.set(
            columns.get(i).name(),
            columns.get(i).type().isNested() ? ExactJson.parse(text) : given.textNode(text));
      }
    }
    String patch = event.getString(4);
    if (patch == null || event.getBoolean(5)) {
      document.removeAll();
      live = patch == null && event.getBoolean(3);
    }
    if (patch == null) {
      document.setAll(event.getBoolean(3) ? given : Json.object());
      return;
    }
    if (!live) {
      lacksDocuments = true;
      return;
    }
    key.columns().forEach(part -> document.set(part.name(), given.get(part.name())));
    for (Patch.Step step : StoredJson.read(patch, Patch.Step[].class)) {
      PatchStep.apply(step, document, given, log.schema().renames());
    }
    add(event.getLong(1), event.getLong(2), texts(document));
  }

  private void add(long input, long rowNumber, List<@Nullable String> texts) {
    for (int i = 0; i < texts.size(); i++) {
      String text = texts.get(i);
      if (text != null) {
        bytes.merge(Schema.alias(i), (long) text.length(), Long::sum);
      }
    }
    long holder = FIRST_HOLDER + rows++;
    String line =
        Json.write(Map.of("input", input, "row_no", rowNumber, "holder", holder, "texts", texts));
    longestLine = Math.max(longestLine, line.length());
    if (unwritten.append(line).append('\n').length() >= FILE_CHARACTERS) {
      writeFile();
    }
  }

  private void writeFile() {
    if (unwritten.isEmpty()) {
      return;
    }
    Path file = session.scratch().next(".json");
    try {
      Files.writeString(file, unwritten);
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
    files.add(file);
    unwritten.setLength(0);
  }

  private List<@Nullable String> texts(ObjectNode document) {
    List<@Nullable String> texts = new ArrayList<>();
    for (Column column : columns) {
      JsonNode value = exact(document.path(column.name()), column.type(), column);
      texts.add(value.isNull() ? null : value.isTextual() ? value.textValue() : value.toString());
    }
    return texts;
  }

  /** JSON with just the type's members, and numbers as text: DuckDB would read them as doubles. */
  private static JsonNode exact(JsonNode value, Type type, Column column) {
    ObjectNode object = Json.object();
    if (value.isNull() || value.isMissingNode()) {
      return object.nullNode();
    }
    if (!fits(value, type)) {
      throw VarveException.failed(
          "A partial update of '%s' came before its document, and took a name for an index or the"
              + " reverse. Retract its input, and send that again.",
          column.name());
    }
    if (type instanceof Type.Struct struct) {
      struct
          .fields()
          .forEach(
              field ->
                  object.set(field.name(), exact(value.path(field.name()), field.type(), column)));
      return object.valueStream().allMatch(JsonNode::isNull) ? object.nullNode() : object;
    }
    if (type instanceof Type.ListOf list) {
      return object
          .arrayNode()
          .addAll(value.valueStream().map(item -> exact(item, list.element(), column)).toList());
    }
    return value.isNumber() ? object.textNode(value.asText()) : value;
  }

  private static boolean fits(JsonNode value, Type type) {
    if (type instanceof Type.Struct struct) {
      return value.isObject()
          && value
              .propertyStream()
              .allMatch(
                  member ->
                      member.getValue().isNull() || struct.field(member.getKey()).isPresent());
    }
    return !(type instanceof Type.ListOf) || value.isArray();
  }
}
