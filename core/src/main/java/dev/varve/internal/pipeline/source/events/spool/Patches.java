package dev.varve.internal.pipeline.source.events.spool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.From;
import dev.varve.internal.pipeline.source.Patch;
import dev.varve.internal.pipeline.source.events.dialects.MongoChange;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns a partial update of a document into a row of its new values, so that they get their columns
 * and types like any others. The row has only the changed elements of an array, and each step of
 * the update says which element is its own.
 */
final class Patches {
  /** Before any document has come, a larger number is taken for a name, such as a year. */
  private static final int LIKELY_INDEX_DIGITS = 3;

  private final KnownFields known;
  private final Renames renames;

  Patches(List<Field> columns, Renames renames) {
    this.known = KnownFields.of(columns);
    this.renames = renames;
  }

  /** Must be given each event in its turn, since what a path means depends on those before it. */
  EventChunk.Row layOut(EventChunk.Row given) {
    Event event = given.event();
    if (!event.patchesDocument()) {
      learn(event.row());
      return given;
    }
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    if (event.row().containsKey(From.SHARD)) {
      row.put(From.SHARD, event.row().get(From.SHARD));
    }
    row.put(MongoChange.ID, event.row().get(MongoChange.ID));
    List<Patch.Step> steps = new ArrayList<>();
    for (Patch.Step step : requireNonNull(event.patch())) {
      steps.add(step.dotted() ? step.at(likeliestReading(step.path()), List.of()) : step);
    }
    Optional<String> twin = caseTwin(steps);
    if (twin.isPresent()) {
      return given.with(withRow(event, row, List.of())).rejected(twin.get());
    }
    for (int i = 0; i < steps.size(); i++) {
      Patch.Step step = steps.get(i);
      if (step.action() == Patch.Action.SET) {
        Object value = event.row().get(String.valueOf(i));
        List<String> other =
            step.dotted() ? withDottedNames(event.patch().get(i).path()) : step.path();
        if (!other.equals(step.path()) && find(other) != null) {
          // The document will tell which is meant, so the value must fit both.
          place(row, other, value);
        }
        Patch.Step placed = step.at(step.path(), place(row, step.path(), value));
        steps.set(
            i,
            value instanceof Map && ValueKinds.isNothing(value)
                ? placed.withEmpty(Values.text(value))
                : placed);
      }
    }
    learn(row);
    return given.with(withRow(event, row, steps));
  }

  private void learn(Map<String, @Nullable Object> row) {
    row.forEach((name, value) -> known.addColumn(renames.column(name), value));
  }

  private static Event withRow(
      Event event, Map<String, @Nullable Object> row, List<Patch.Step> steps) {
    return new Event(
        event.op(), event.position(), row, null, event.keyNames(), event.oldKey(), steps, true);
  }

  private @Nullable KnownFields find(List<String> path) {
    KnownFields at = known;
    for (String segment : Patch.renamed(path, renames)) {
      at = at == null ? null : at.below(segment);
    }
    return at;
  }

  private List<String> likeliestReading(List<String> segments) {
    return find(segments) == null ? withDottedNames(segments) : segments;
  }

  /** Joins the segments that are a known name, and those that are new among names with dots. */
  private List<String> withDottedNames(List<String> segments) {
    List<String> path = new ArrayList<>();
    KnownFields at = known;
    int from = 0;
    while (from < segments.size()) {
      int to = from + 1;
      if (at != null && at.hasDottedMember()) {
        to = segments.size();
        while (to > from && at.below(String.join(".", segments.subList(from, to))) == null) {
          to--;
        }
        if (to == from) {
          // A column that is not known may be one of a document that is still to come.
          to = from == 0 ? 1 : segments.size();
        }
      }
      String name = String.join(".", segments.subList(from, to));
      path.add(name);
      at = at == null ? null : at.below(name);
      from = to;
    }
    return path;
  }

  /**
   * Why an update must be rejected, as a whole document would be that has two names which differ
   * only in case. The table keeps one spelling, so it cannot tell which a document has.
   */
  private Optional<String> caseTwin(List<Patch.Step> steps) {
    Set<List<String>> removed =
        steps.stream()
            .filter(step -> step.action() == Patch.Action.REMOVE)
            .map(Patch.Step::path)
            .collect(toSet());
    Map<List<String>, String> added = new HashMap<>();
    for (Patch.Step step : steps) {
      List<String> path = Patch.renamed(step.path(), renames);
      int last = path.size() - 1;
      KnownFields parent = find(step.path().subList(0, last));
      KnownFields member = parent == null ? null : parent.member(path.get(last));
      List<String> usual = new ArrayList<>(path);
      usual.set(last, Names.fold(path.get(last)));
      usual.set(
          last,
          member == null
              ? added.computeIfAbsent(List.copyOf(usual), first -> path.get(last))
              : member.name());
      // To remove the one and set the other only renames the field.
      if (!usual.equals(path) && !removed.contains(usual)) {
        return Optional.of(
            "it changes '%s', and the table has '%s', which differs only in letter case. If they are one field, declare that in 'renames'"
                .formatted(String.join(".", path), String.join(".", usual)));
      }
    }
    return Optional.empty();
  }

  /** Puts a value into the row, and returns its path there. */
  private List<String> place(
      Map<String, @Nullable Object> row, List<String> path, @Nullable Object value) {
    List<String> from = new ArrayList<>();
    Object container = row;
    for (int depth = 0; depth < path.size(); depth++) {
      boolean last = depth == path.size() - 1;
      Object child =
          last ? value : isIndex(path, depth + 1) ? new ArrayList<>() : new LinkedHashMap<>();
      if (requireNonNull(container) instanceof List) {
        from.add(String.valueOf(Values.asList(container).size()));
        Values.asList(container).add(child);
      } else {
        from.add(path.get(depth));
        Map<String, @Nullable Object> map = Values.asMap(container);
        Object existing = map.get(path.get(depth));
        child =
            !last && (existing instanceof LinkedHashMap || existing instanceof List)
                ? existing
                : child;
        map.put(path.get(depth), child);
      }
      container = child;
    }
    return from;
  }

  /** Even an empty array is known, unlike an empty document. */
  private boolean isIndex(List<String> path, int depth) {
    String segment = path.get(depth);
    if (!Patch.isIndex(segment)) {
      return false;
    }
    if (find(path.subList(0, 1)) == null) {
      return segment.length() <= LIKELY_INDEX_DIGITS;
    }
    KnownFields parent = find(path.subList(0, depth));
    return parent != null && parent.isArray() && parent.member(segment) == null;
  }
}
