package dev.varve.internal.pipeline.source.events;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.events.EventTypeInference.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.io.output.CountingOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A scratch file of JSON lines for decoded events that have the same fields. It becomes a slice.
 */
final class EventFile {
  /**
   * @param readAs for fields that are spooled as text, their real types
   */
  record Fields(List<Field> fields, Map<Integer, Type> readAs) {}

  private static final Sql CAPTURE =
      Sql.of(
          """
          input: 'BIGINT', row_no: 'BIGINT', op: 'VARCHAR', stamp: 'BIGINT', seq: 'VARCHAR', server: 'VARCHAR',
          snapshot: 'BOOLEAN', topic: 'VARCHAR', part: 'INTEGER', off: 'BIGINT', captured: 'BIGINT',
            published: 'BIGINT',
          unavailable: 'VARCHAR[]', old: 'MAP(VARCHAR, VARCHAR)', patch: 'VARCHAR', raw: 'VARCHAR'\
          """);

  private final Fields fields;
  private final Path file;
  private final Set<Long> inputs = new TreeSet<>();
  private boolean hasWholeRows;
  private long longestLine;

  EventFile(Fields fields, Path file) {
    this.fields = fields;
    this.file = file;
  }

  void append(List<EventChunk.Row> rows, EventTypeInference.Members members) {
    IdentityHashMap<Target, String> aliases = new IdentityHashMap<>();
    members.targets().forEach(target -> aliases.put(target, Slice.alias(aliases.size()).text()));
    try (CountingOutputStream bytes =
            new CountingOutputStream(
                Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND));
        JsonGenerator out =
            MessagePart.EXACT
                .createGenerator(bytes)
                .setPrettyPrinter(new MinimalPrettyPrinter(""))) {
      for (EventChunk.Row row : rows) {
        long start = bytes.getByteCount() + out.getOutputBuffered();
        out.writeStartObject();
        writeCapture(out, row);
        ValueWriter.members(out, row.event().row(), members, aliases::get);
        out.writeEndObject();
        out.writeRaw('\n');
        longestLine = Math.max(longestLine, bytes.getByteCount() + out.getOutputBuffered() - start);
        inputs.add(row.input());
        hasWholeRows |= row.event().schema() != null && !row.event().removes();
      }
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
  }

  /** Input ids in the file are counted from {@code base}. */
  Slice slice(Session session, long base, Map<Long, Input> byId) {
    List<Sql> values = new ArrayList<>();
    List<Sql> columns = new ArrayList<>();
    for (Field field : fields.fields()) {
      Sql alias = Slice.alias(values.size());
      values.add(Sql.of("CAST(%1$s AS %2$s) AS %1$s, ", alias, field.type()));
      columns.add(
          Sql.of("%s: %s, ", alias, literal(Conversion.asJsonHoldsIt(field.type()).sql().text())));
    }
    Sql rows =
        SqlTemplate.of(
                """
                SELECT input + ${base} AS input, row_no, ${values} op AS event_op, stamp AS event_stamp,
                  seq AS event_seq,
                       unavailable AS event_unavailable, old AS event_old,
                       {'topic': topic, 'partition': part, 'offset': off, 'captured_at': make_timestamptz(captured),
                        'published_at': make_timestamptz(published), 'server': server, 'snapshot': snapshot,
                          'patch': patch} AS event, raw AS event_raw
                FROM read_json(${file}, format = 'newline_delimited', maximum_object_size = ${longest},
                  hive_partitioning = false,
                               columns = {${columns} ${capture}})\
                """)
            .with("base", base)
            .with("values", Sql.join("", values))
            .with("file", Sql.files(List.of(file)))
            .with("longest", Math.max(1 << 20, longestLine + 1))
            .with("columns", Sql.join("", columns))
            .with("capture", CAPTURE)
            .sql();
    List<Input> members = inputs.stream().map(id -> requireNonNull(byId.get(id + base))).toList();
    return new Slice(
        session.keep("events", Slice.shape(values.size(), true).and("event_raw").of(rows)),
        fields.fields(),
        hasWholeRows ? Slice.Form.EVENTS : Slice.Form.SPARSE_EVENTS,
        fields.readAs(),
        Sql.of("event_raw"),
        RawLayout.EVENT,
        members);
  }

  private static void writeCapture(JsonGenerator out, EventChunk.Row row) throws IOException {
    Event event = row.event();
    SourcePosition position = event.position();
    MessageLocation place = row.place();
    out.writeNumberField("input", row.input());
    out.writeNumberField("row_no", row.number());
    out.writeStringField("op", event.op());
    text(out, "server", position.server());
    out.writeBooleanField("snapshot", position.snapshot() != SourcePosition.Snapshot.NO);
    number(out, "stamp", position.time() == null ? place.publishedAt() : position.time());
    number(out, "captured", position.capturedAt());
    number(out, "published", place.publishedAt());
    text(out, "seq", position.sequence());
    text(out, "raw", row.raw());
    text(out, "patch", event.patch() == null ? null : StoredJson.write(event.patch()));
    if (place.topic() != null) {
      out.writeStringField("topic", place.topic());
      out.writeNumberField("part", place.partition());
      out.writeNumberField("off", place.offset());
    }
    if (event.row().containsValue(Values.UNAVAILABLE)) {
      out.writeObjectField(
          "unavailable",
          event.row().keySet().stream()
              .filter(name -> Values.UNAVAILABLE.equals(event.row().get(name)))
              .toList());
    }
    if (!event.oldKey().isEmpty()) {
      Map<String, String> old = new LinkedHashMap<>();
      event
          .oldKey()
          .forEach(
              (name, value) ->
                  Optional.ofNullable(value)
                      .filter(v -> !ValueKinds.isNothing(v))
                      .ifPresent(v -> old.put(name, Values.text(v))));
      out.writeObjectField("old", old);
    }
  }

  private static void number(JsonGenerator out, String name, @Nullable Long value)
      throws IOException {
    if (value != null) {
      out.writeNumberField(name, value);
    }
  }

  private static void text(JsonGenerator out, String name, @Nullable String value)
      throws IOException {
    if (value != null) {
      out.writeStringField(name, withoutLoneSurrogates(value));
    }
  }

  /** DuckDB refuses them. They can only have come from escapes in JSON, so they become those. */
  private static String withoutLoneSurrogates(String text) {
    return Values.isUnicode(text)
        ? text
        : text.codePoints()
            .mapToObj(
                c ->
                    Character.getType(c) == Character.SURROGATE
                        ? "\\u%04x".formatted(c)
                        : Character.toString(c))
            .collect(joining());
  }
}
