package dev.varve.internal.pipeline.fold;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One step of a partial update, applied to a row as JSON. A field's siblings count as that field.
 */
final class PatchStep {
  private final Patch.Step step;
  private final List<String> path;

  /** What the update's own row has at each depth on the way to the new value. */
  private final List<Map<String, JsonNode>> given = new ArrayList<>();

  private PatchStep(Patch.Step step, List<String> path) {
    this.step = step;
    this.path = path;
  }

  /** Takes a new value from {@code row}, the update's own. */
  static void apply(Patch.Step step, ObjectNode document, ObjectNode row, Renames renames) {
    List<String> path = Patch.renamed(step.path(), renames);
    PatchStep applied = new PatchStep(step, step.dotted() ? pathIn(document, path) : path);
    JsonNode at = row;
    for (String segment : Patch.renamed(step.from(), renames)) {
      Map<String, JsonNode> found = members(parsed(at), segment);
      applied.given.add(found);
      at = found.values().stream().findFirst().orElse(Json.object());
    }
    applied.within(document, 0, false);
  }

  /** The reading of a dotted path under which the document has a value, or else the given one. */
  private static List<String> pathIn(ObjectNode document, List<String> path) {
    String dotted = String.join(".", path);
    List<List<String>> found = new ArrayList<>();
    addReadings(document, List.of(), List.of(dotted.split("\\.", -1)), found);
    if (found.size() > 1) {
      throw VarveException.failed(
          "A partial update changes '%s', which can mean %s or %s in its document. Retract that"
              + " update, and capture whole documents.",
          dotted, found.get(0), found.get(1));
    }
    return found.isEmpty() ? withNewDottedName(document, path) : found.get(0);
  }

  /**
   * The table does not know the names within JSON text. Among some with dots, a new one has them
   * too.
   */
  private static List<String> withNewDottedName(ObjectNode document, List<String> path) {
    JsonNode at = document;
    boolean inText = false;
    for (int depth = 0; depth < path.size() && at.isContainerNode(); depth++) {
      JsonNode next = members(at, path.get(depth)).values().stream().findFirst().orElse(null);
      if (next == null) {
        String rest = String.join(".", path.subList(depth, path.size()));
        return inText && hasDottedMember(at)
            ? Stream.concat(path.stream().limit(depth), Stream.of(rest)).toList()
            : path;
      }
      inText |= next.isTextual();
      at = parsed(next);
    }
    return path;
  }

  private static boolean hasDottedMember(JsonNode container) {
    return container.propertyStream().anyMatch(member -> member.getKey().contains("."));
  }

  private static void addReadings(
      JsonNode at, List<String> above, List<String> rest, List<List<String>> found) {
    if (rest.isEmpty()) {
      found.add(above);
      return;
    }
    JsonNode container = parsed(at);
    int longest = hasDottedMember(container) ? rest.size() : 1;
    for (int taken = 1; taken <= longest; taken++) {
      String name = String.join(".", rest.subList(0, taken));
      List<String> below = rest.subList(taken, rest.size());
      members(container, name).values().stream()
          .findFirst()
          .ifPresent(
              member ->
                  addReadings(
                      member,
                      Stream.concat(above.stream(), Stream.of(name)).toList(),
                      below,
                      found));
    }
  }

  private void within(JsonNode target, int depth, boolean inText) {
    boolean last = depth == path.size() - 1;
    Map<String, JsonNode> olds = members(target, path.get(depth));
    if (last && step.action() != Patch.Action.TRUNCATE) {
      Map<String, JsonNode> news = given.isEmpty() ? Map.of() : given.get(given.size() - 1);
      String empty = inText ? step.empty() : null;
      replace(
          target,
          depth,
          olds,
          empty == null ? news : Map.of(path.get(depth), ExactJson.parse(empty)));
      return;
    }
    Map.Entry<String, JsonNode> old = olds.entrySet().stream().findFirst().orElse(null);
    JsonNode child = old == null ? null : parsed(old.getValue());
    if (child == null || !child.isContainerNode()) {
      if (step.action() != Patch.Action.SET || given.get(depth).isEmpty()) {
        return;
      }
      // An empty document is NULL in a table, so it is made again in the form of the new value's.
      old = given.get(depth).entrySet().iterator().next();
      child = parsed(old.getValue()).isArray() ? Json.object().arrayNode() : Json.object();
    }
    boolean asText = requireNonNull(old).getValue().isTextual();
    if (!last) {
      within(child, depth + 1, inText || asText);
    }
    while (last && child instanceof ArrayNode array && array.size() > step.size()) {
      array.remove(array.size() - 1);
    }
    replace(
        target,
        depth,
        olds,
        Map.of(old.getKey(), asText ? Json.object().textNode(child.toString()) : child));
  }

  /**
   * A new value may come from under another name or index. It stays in the same kind of sibling.
   */
  private void replace(
      JsonNode target, int depth, Map<String, JsonNode> olds, Map<String, JsonNode> news) {
    String segment = path.get(depth);
    Map<String, JsonNode> placed = new LinkedHashMap<>();
    news.forEach(
        (name, value) -> {
          String suffix = target.isArray() ? "" : name.substring(Siblings.stemOf(name).length());
          placed.put(
              isOfFamily(segment, name) && !target.isArray() ? name : segment + suffix, value);
        });
    olds.keySet().stream()
        .filter(name -> !placed.containsKey(name))
        .forEach(name -> put(target, name, null));
    if (placed.isEmpty() && step.action() == Patch.Action.SET) {
      put(target, segment, null);
    }
    placed.forEach((name, value) -> put(target, name, value));
  }

  private static boolean isOfFamily(String field, String name) {
    return Siblings.isFamily(field.isEmpty() ? "_" : field, name);
  }

  /** The values that stand for a field or an index, by their own names. */
  private static Map<String, JsonNode> members(JsonNode container, String name) {
    Map<String, JsonNode> found = new LinkedHashMap<>();
    if (container.isArray()
        && Patch.isIndex(name)
        && container.hasNonNull(Integer.parseInt(name))) {
      found.put(name, container.path(Integer.parseInt(name)));
    }
    container.properties().stream()
        .filter(member -> !member.getValue().isNull() && isOfFamily(name, member.getKey()))
        .forEach(member -> found.put(member.getKey(), member.getValue()));
    return found;
  }

  private static void put(JsonNode container, String name, @Nullable JsonNode value) {
    if (container instanceof ObjectNode object) {
      if (value == null) {
        object.remove(name);
      } else {
        object.set(name, value);
      }
    } else if (container instanceof ArrayNode array && Patch.isIndex(name)) {
      int index = Integer.parseInt(name);
      while (array.size() <= index) {
        array.addNull();
      }
      array.set(index, value);
    }
  }

  /** A field that is kept as JSON text is patched within. */
  private static JsonNode parsed(JsonNode value) {
    try {
      return value.isTextual() ? ExactJson.parse(value.textValue()) : value;
    } catch (BadMessage plainText) {
      return value;
    }
  }
}
