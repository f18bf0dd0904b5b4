package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.number;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.MessagePart;
import dev.varve.internal.state.changelog.Key;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies partial updates, in order, to the documents that came before them. */
final class Documents {
  private final Schema schema;
  private final List<Column> columns;

  Documents(Schema schema) {
    this.schema = schema;
    this.columns = schema.columns();
  }

  /**
   * Turns each partial update in a table of events into the whole row.
   *
   * @param filled the fold's steps up to {@code filled}, over those events
   */
  void complete(Session session, Key key, Relation events, Sql filled) {
    if (session.count(Sql.of("%s WHERE patch IS NOT NULL", events)) == 0) {
      return;
    }
    List<Integer> positions = IntStream.range(0, columns.size()).boxed().toList();
    Sql ordered =
        SqlTemplate.of(
                """
                WITH ${filled}
                SELECT input, row_no, op = 'U', patch, n = min(n) OVER (PARTITION BY ${key}), ${texts}
                FROM filled QUALIFY count(patch) OVER (PARTITION BY ${key}) > 0 ORDER BY ${key}, n\
                """)
            .with("filled", filled)
            .with("key", key)
            .with(
                "texts",
                Sql.list(positions, i -> Conversion.toText(Schema.alias(i), columns.get(i).type())))
            .sql();
    Path file = session.scratch().next(".json");
    int longest = write(session, key, ordered, file);
    session.execute(
        SqlTemplate.of(
                """
                UPDATE ${events} e SET ${values}
                FROM read_json(${file}, format = 'newline_delimited', maximum_object_size = ${longest},
                               hive_partitioning = false,
                               columns = {input: 'BIGINT', row_no: 'BIGINT', texts: 'VARCHAR[]'}) whole
                WHERE e.input = whole.input AND e.row_no = whole.row_no AND e.patch IS NOT NULL\
                """)
            .with("events", events)
            .with(
                "values",
                Sql.list(
                    positions,
                    i ->
                        Sql.of(
                            "%s = %s",
                            Schema.alias(i),
                            Conversion.fromText(
                                Sql.of("texts[%s]", number(i + 1)), columns.get(i).type()))))
            .with("file", Sql.files(List.of(file)))
            .with("longest", Math.max(1 << 20, 4L * longest))
            .sql());
    Scratch.remove(file);
  }

  /** Returns the length of the longest line. */
  private int write(Session session, Key key, Sql ordered, Path file) {
    AtomicInteger longest = new AtomicInteger();
    try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(file))) {
      ObjectNode document = Json.object();
      session.forEachOfMany(
          ordered,
          row -> {
            ObjectNode given = Json.object();
            for (int i = 0; i < columns.size(); i++) {
              String text = row.getString(6 + i);
              if (text != null) {
                given.set(
                    columns.get(i).name(),
                    columns.get(i).type().isNested()
                        ? MessagePart.parse(text)
                        : given.textNode(text));
              }
            }
            String patch = row.getString(4);
            if (patch == null || row.getBoolean(5)) {
              document.removeAll();
            }
            if (patch == null) {
              document.setAll(row.getBoolean(3) ? given : Json.object());
              return;
            }
            key.columns().forEach(part -> document.set(part.name(), given.get(part.name())));
            for (Patch.Step step : StoredJson.read(patch, Patch.Step[].class)) {
              PatchStep.apply(step, document, given, schema.renames());
            }
            String line =
                Json.write(
                    Map.of(
                        "input",
                        row.getLong(1),
                        "row_no",
                        row.getLong(2),
                        "texts",
                        texts(document)));
            longest.accumulateAndGet(line.length(), Math::max);
            out.append(line).append('\n');
          });
      if (out.checkError()) {
        throw new IOException("the disk may be full");
      }
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
    return longest.get();
  }

  private List<@Nullable String> texts(ObjectNode document) {
    List<@Nullable String> texts = new ArrayList<>();
    for (Column column : columns) {
      JsonNode value = exact(document.path(column.name()), column.type());
      texts.add(value.isNull() ? null : value.isTextual() ? value.textValue() : value.toString());
    }
    return texts;
  }

  /** JSON with just the type's members, and numbers as text: DuckDB would read them as doubles. */
  private static JsonNode exact(JsonNode value, Type type) {
    ObjectNode object = Json.object();
    if (value.isNull() || value.isMissingNode()) {
      return object.nullNode();
    }
    if (type instanceof Type.Struct struct) {
      struct
          .fields()
          .forEach(
              field -> object.set(field.name(), exact(value.path(field.name()), field.type())));
      return object.valueStream().allMatch(JsonNode::isNull) ? object.nullNode() : object;
    }
    if (type instanceof Type.ListOf list) {
      return object
          .arrayNode()
          .addAll(value.valueStream().map(item -> exact(item, list.element())).toList());
    }
    return value.isNumber() ? object.textNode(value.asText()) : value;
  }
}
