package dev.varve.internal.pipeline.fold;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessagePart;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One step of a partial update, applied to a row as JSON. A field's siblings count as that field.
 */
final class PatchStep {
  private final Patch.Step step;
  private final Renames renames;

  private PatchStep(Patch.Step step, Renames renames) {
    this.step = step;
    this.renames = renames;
  }

  /** Takes a new value from {@code given}, the update's own row. */
  static void apply(Patch.Step step, ObjectNode document, ObjectNode given, Renames renames) {
    new PatchStep(step, renames).within(document, given, 0);
  }

  private void within(JsonNode target, JsonNode source, int depth) {
    boolean last = depth == step.path().size() - 1;
    String segment = depth == 0 ? renames.column(step.path().get(0)) : step.path().get(depth);
    String from = step.from().isEmpty() || source.isObject() ? segment : step.from().get(depth);
    Map<String, JsonNode> news = members(source, from);
    if (last && step.action() != Patch.Action.TRUNCATE) {
      members(target, segment).keySet().forEach(name -> put(target, name, null));
      if (step.action() == Patch.Action.SET && (target.isArray() || source.isArray())) {
        put(target, segment, news.get(from));
      } else if (step.action() == Patch.Action.SET) {
        news.forEach((name, value) -> put(target, name, value));
      }
      return;
    }
    Map<String, JsonNode> olds = members(target, segment);
    String name =
        target.isArray() || source.isArray()
            ? segment
            : (step.action() == Patch.Action.SET ? news : olds)
                .keySet().stream().findFirst().orElse(segment);
    JsonNode given = news.values().stream().findFirst().orElse(Json.object());
    JsonNode old = olds.get(name);
    boolean asText = given.isTextual() || (old != null && old.isTextual());
    JsonNode child = old == null ? null : parsed(old);
    if (child == null || !child.isContainerNode()) {
      if (step.action() != Patch.Action.SET) {
        return;
      }
      child = parsed(given).isArray() ? Json.object().arrayNode() : Json.object();
    }
    if (!last) {
      within(child, parsed(given), depth + 1);
    }
    while (last && child instanceof ArrayNode array && array.size() > step.size()) {
      array.remove(array.size() - 1);
    }
    put(target, name, asText ? Json.object().textNode(child.toString()) : child);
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
        .filter(
            member ->
                !member.getValue().isNull()
                    && Siblings.isFamily(name.isEmpty() ? "_" : name, member.getKey()))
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
      return value.isTextual() ? MessagePart.parse(value.textValue()) : value;
    } catch (BadMessage plainText) {
      return value;
    }
  }
}
