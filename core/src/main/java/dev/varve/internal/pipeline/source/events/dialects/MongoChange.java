package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads the document, or the partial update, in a MongoDB event. */
public final class MongoChange {
  public static final String ID = "_id";

  private final Map<String, @Nullable Object> values = new LinkedHashMap<>();
  private final List<Patch.Step> steps = new ArrayList<>();

  /** The names in those paths of which one holds a dot. Debezium does not pass them on. */
  private JsonNode exactPaths = MissingNode.getInstance();

  private MongoChange() {}

  public static Event decode(
      String op, SourcePosition position, JsonNode envelope, @Nullable MessagePart key) {
    MongoChange change = new MongoChange();
    boolean partial = change.read(op, envelope);
    Object id = key == null ? null : id(key.payload());
    for (String holder : List.of("before", "filter")) {
      id =
          id == null && envelope.hasNonNull(holder)
              ? ExtendedJson.document(envelope.path(holder)).get(ID)
              : id;
    }
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    row.put(ID, id);
    row.putAll(change.values);
    row.put(ID, asKey(row.get(ID)));
    return new Event(
        op, position, row, null, List.of(ID), Map.of(), partial ? change.steps : null, true);
  }

  /** Whether a key is certainly a document's: no other has an ObjectId or quoted text as its id. */
  public static boolean isKey(JsonNode key) {
    String id = key.path("id").asText("");
    return key.size() == 1
        && (id.startsWith("{\"$") || (id.length() > 1 && id.startsWith("\"") && id.endsWith("\"")));
  }

  /** A key is {@code {"id": "<JSON>"}}. */
  static @Nullable Object id(JsonNode key) {
    JsonNode id = key.has("id") ? key.path("id") : key.path(ID);
    try {
      return asKey(ExtendedJson.read(id.isTextual() ? ExactJson.parse(id.textValue()) : id));
    } catch (BadMessage unquoted) {
      return Values.string(id);
    }
  }

  /**
   * The server takes 1, the long 1 and 1.0 for the same id, and keys and bodies spell it
   * differently.
   */
  private static @Nullable Object asKey(@Nullable Object id) {
    if (id instanceof Integer || (id instanceof Double number && number == number.longValue())) {
      return ((Number) id).longValue();
    }
    return id instanceof Map ? Values.text(id) : id;
  }

  /** Returns whether the update is partial. */
  private boolean read(String op, JsonNode envelope) {
    if (envelope.hasNonNull("after")) {
      values.putAll(ExtendedJson.document(envelope.path("after")));
      return false;
    }
    if (op.equals(Operations.INSERT)) {
      throw new BadMessage("it has no document");
    }
    if (envelope.hasNonNull("patch")) {
      return readOplog(ExactJson.parse(envelope.path("patch").asText()));
    }
    JsonNode update = envelope.path("updateDescription");
    exactPaths = update.path("disambiguatedPaths");
    for (JsonNode array : update.path("truncatedArrays")) {
      int size = array.path(array.has("size") ? "size" : "newSize").asInt();
      add(array.path("field").asText(), path -> Patch.Step.truncate(path, size));
    }
    update.path("removedFields").forEach(field -> add(field.asText(), Patch.Step::remove));
    if (update.hasNonNull("updatedFields")) {
      ExtendedJson.document(update.path("updatedFields"))
          .forEach((field, value) -> add(field, path -> set(path, value)));
    }
    return op.equals(Operations.UPDATE);
  }

  private boolean readOplog(JsonNode patch) {
    if (patch.has("diff") && patch.has("$v")) {
      readDiff(List.of(), patch.path("diff"));
    } else if (patch.has("$set") || patch.has("$unset")) {
      patch.path("$unset").fieldNames().forEachRemaining(field -> add(field, Patch.Step::remove));
      patch
          .path("$set")
          .properties()
          .forEach(
              field -> add(field.getKey(), path -> set(path, ExtendedJson.read(field.getValue()))));
    } else {
      values.putAll(ExtendedJson.document(patch));
      return false;
    }
    return true;
  }

  /** MongoDB 5's form: d, u and i list fields; s goes into one; in an array, l is the length. */
  private void readDiff(List<String> at, JsonNode diff) {
    Function<String, List<String>> below =
        name -> Stream.concat(at.stream(), Stream.of(name)).toList();
    for (Map.Entry<String, JsonNode> entry : diff.properties()) {
      String code = entry.getKey();
      JsonNode body = entry.getValue();
      if (code.equals("d")) {
        body.fieldNames().forEachRemaining(name -> steps.add(Patch.Step.remove(below.apply(name))));
      } else if (code.equals("u") || code.equals("i")) {
        body.properties()
            .forEach(
                field ->
                    steps.add(
                        set(below.apply(field.getKey()), ExtendedJson.read(field.getValue()))));
      } else if (code.equals("l")) {
        steps.add(Patch.Step.truncate(at, body.asInt()));
      } else if (code.startsWith("s")) {
        readDiff(below.apply(code.substring(1)), body);
      } else if (code.startsWith("u")) {
        steps.add(set(below.apply(code.substring(1)), ExtendedJson.read(body)));
      }
    }
  }

  /** The value is held by its step's number until the spool can place it in the row. */
  private Patch.Step set(List<String> path, @Nullable Object value) {
    values.put(String.valueOf(steps.size()), value);
    return Patch.Step.set(path, List.of());
  }

  private void add(String field, Function<List<String>, Patch.Step> step) {
    JsonNode exact = exactPaths.path(field);
    List<String> path = path(field);
    if (!exact.isEmpty() && exact.size() <= path.size()) {
      steps.add(
          step.apply(
              exact.valueStream().map(name -> String.valueOf(ExtendedJson.read(name))).toList()));
    } else {
      steps.add(
          exactPaths.isObject() || path.size() == 1
              ? step.apply(path)
              : step.apply(path).asDotted());
    }
  }

  private static List<String> path(String dotted) {
    if (StringUtils.countMatches(dotted, '.') >= MessageLimits.LEVELS) {
      throw new BadMessage(
          "it names a field that is more than %d levels deep", MessageLimits.LEVELS);
    }
    return List.of(dotted.split("\\.", -1));
  }
}
