package dev.varve.internal.pipeline.source.events;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.pipeline.source.Patch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a partial update of a document into a row of its new values, so that they get their columns
 * and types like any others. The row has only the changed elements of an array, and each step of
 * the update says which element is its own.
 */
final class Patches {
  private Patches() {}

  /**
   * @param known gives the type that the table has for a column
   */
  static Event layOut(Event event, Function<String, Type> known) {
    List<Patch.Step> given = requireNonNull(event.patch());
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    row.put(MongoChange.ID, event.row().get(MongoChange.ID));
    List<Patch.Step> steps = new ArrayList<>();
    for (Patch.Step step : given) {
      if (step.action() == Patch.Action.SET) {
        List<String> from = new ArrayList<>();
        place(
            row,
            step.path(),
            0,
            known.apply(step.path().get(0)),
            event.row().get(String.valueOf(steps.size())),
            from);
        steps.add(Patch.Step.set(step.path(), from));
      } else {
        steps.add(step);
      }
    }
    return new Event(
        event.op(), event.position(), row, null, event.keyNames(), event.oldKey(), steps, true);
  }

  /** Puts a value below a map or list, whose member at this depth has the given type. */
  private static void place(
      Object container,
      List<String> path,
      int depth,
      Type type,
      @Nullable Object value,
      List<String> from) {
    boolean last = depth == path.size() - 1;
    String next = last ? "" : path.get(depth + 1);
    // A number is an index, unless the table knows the field to be a struct.
    Object fresh =
        last
            ? value
            : Patch.isIndex(next) && !(type instanceof Type.Struct)
                ? new ArrayList<>()
                : new LinkedHashMap<>();
    Object child = fresh;
    if (container instanceof List) {
      from.add(String.valueOf(Values.asList(container).size()));
      Values.asList(container).add(fresh);
    } else {
      from.add(path.get(depth));
      Map<String, @Nullable Object> map = Values.asMap(container);
      Object existing = map.get(path.get(depth));
      child = !last && (existing instanceof Map || existing instanceof List) ? existing : fresh;
      map.put(path.get(depth), child);
    }
    if (!last) {
      Type below =
          type instanceof Type.ListOf list
              ? list.element()
              : type instanceof Type.Struct struct
                  ? struct.field(next).map(Field::type).orElse(Type.Scalar.UNKNOWN)
                  : Type.Scalar.UNKNOWN;
      place(requireNonNull(child), path, depth + 1, below, value, from);
    }
  }
}
