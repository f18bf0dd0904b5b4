package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.pipeline.source.Patch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the steps out of a partial update that are for fields which are dropped or computed. It
 * gives NULL for one that changes a part of a hashed value, since the hash cannot be worked out.
 */
record PatchRedaction(FieldRule row, List<String> computed, Renames renames)
    implements TextFunction.Body {
  @Override
  public @Nullable String apply(String patch) {
    List<Patch.Step> kept = new ArrayList<>();
    for (Patch.Step step : Json.read(patch, Patch.Step[].class)) {
      List<String> path = step.path();
      FieldRule rule = row;
      FieldRule.Action action = FieldRule.Action.KEEP;
      int depth = 0;
      while (depth < path.size()
          && action != FieldRule.Action.DROP
          && action != FieldRule.Action.HASH) {
        String name = path.get(depth++);
        rule = depth > 1 && Patch.isIndex(name) ? rule : rule.member(name);
        action = rule.action();
      }
      if (action == FieldRule.Action.DROP
          || computed.stream().anyMatch(column -> renames.isOf(column, path.get(0)))) {
        continue;
      }
      if (action == FieldRule.Action.HASH
          && (depth < path.size() || step.action() == Patch.Action.TRUNCATE)) {
        return null;
      }
      kept.add(step);
    }
    return Json.write(kept);
  }

  /** SQL for a partial update that also sets a column to what its row has there. */
  static Sql setting(Sql patch, String column) {
    return Sql.of(
        "CASE WHEN %1$s IS NOT NULL THEN to_json(list_append(json_extract(%1$s, %2$s),"
            + " %3$s::JSON))::VARCHAR END",
        patch,
        literal("$[*]"),
        literal(Json.write(Patch.Step.set(List.of(column), List.of(column)))));
  }
}
