package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.ingest.IncomingColumn;
import dev.varve.internal.pipeline.ingest.SliceValues;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.ledger.InputStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The columns of a slice's rows by name, for the settings that read them. */
final class SourceRow {
  private static final Sql NO_STEPS = Sql.of("NULL::STRUCT(action VARCHAR, path VARCHAR[])[]");

  private final Slice slice;
  private final SliceValues read;
  private final TableSettings settings;
  private final Renames renames;
  private final Steps steps;
  private final Sql operation;
  private final Sql patch;

  SourceRow(SliceValues read, TableSettings settings, Renames renames, Steps steps) {
    this.slice = read.slice();
    this.read = read;
    this.settings = settings;
    this.renames = renames;
    this.steps = steps;
    this.operation = steps.add(read.operation());
    this.patch =
        mayBePatched(slice)
            ? steps.add(
                Sql.of(
                    "from_json(event.patch, %s)",
                    literal("[{\"action\": \"VARCHAR\", \"path\": [\"VARCHAR\"]}]")))
            : NO_STEPS;
  }

  static boolean mayBePatched(Slice slice) {
    return slice.form() == Slice.Form.SPARSE_EVENTS
        || (slice.form() == Slice.Form.REPLAYED && slice.layout().isOfEvents());
  }

  TimeText times() {
    return read.times();
  }

  /** Whether a row says what its values are, as a delete does not. */
  Sql hasValues() {
    return hasValues(operation);
  }

  static Sql hasValues(Sql operation) {
    return Sql.of("coalesce(%s NOT IN ('delete', 'tombstone', 'truncate'), true)", operation);
  }

  Sql hasKey() {
    return Sql.of("%s IS DISTINCT FROM 'truncate'", operation);
  }

  /** One for each field that has values of a column. A row has a value in one at most. */
  List<SourceValue> values(String column) {
    return fields(column, false).map(field -> SourceValue.of(field, settings)).toList();
  }

  /** That of one field, if it was asked for. */
  Optional<SourceValue> value(String field) {
    return fields(field, false)
        .filter(own -> own.name().equals(field))
        .map(own -> SourceValue.of(own, settings))
        .findFirst();
  }

  /** SQL for whether a column has the marker of an unavailable value. */
  Sql isMarked(String column) {
    return orFalse(
        Steps.anyOf(fields(column, false).map(own -> own.isUnavailable(settings)).toList()));
  }

  /** SQL for whether a row's before-image has a column. */
  Sql hasOld(String column) {
    return Steps.anyOf(
        old(column).stream().map(old -> Sql.of("%s IS NOT NULL", old.text())).toList());
  }

  /** As {@link #values}, from before the change. What the before-image lacks has not changed. */
  List<SourceValue> valuesBefore(String column) {
    List<SourceValue> now = values(column);
    List<SourceValue> old = old(column);
    return old.isEmpty()
        ? now
        : IntStream.range(0, now.size())
            .mapToObj(
                i ->
                    now.get(i)
                        .or(
                            hasOld(column),
                            i < old.size()
                                ? old.get(i)
                                : now.get(i).spelt(Sql.of("NULL::VARCHAR"))))
            .toList();
  }

  /** The values of a column in the before-image alone, in the order of {@link #values}. */
  List<SourceValue> old(String column) {
    if (!slice.isEvents()) {
      return fields(column, true).map(field -> SourceValue.of(field, settings)).toList();
    }
    return slice.lacking().contains(AddedColumn.BEFORE)
        ? List.of()
        : fields(column, false)
            .map(field -> SourceValue.of(field, settings).spelt(oldText(field.name())))
            .toList();
  }

  /** SQL for a column's text in an event's before-image. */
  Sql oldText(String column) {
    return Sql.of(
        "list_filter(map_entries(event_old), lambda e: lower(e.key) IN (%s))[1].value",
        namesOf(column));
  }

  /** SQL for whether a row leaves a column out because the change did not alter it. */
  Sql isUnchanged(String column) {
    if (settings.isKey(column) || slice.isLoad()) {
      return Sql.FALSE;
    }
    List<Sql> ways = new ArrayList<>();
    ways.add(isMarked(column));
    Sql isNull = Sql.all(values(column), value -> Sql.of("%s IS NULL", value.text()));
    if (slice.isEvents() && !slice.lacking().contains(AddedColumn.UNAVAILABLE)) {
      ways.add(
          SqlTemplate.of(
                  """
                  list_has_any(list_transform(event_unavailable, lambda name: lower(name)), [${names}])
                  OR (list_contains(event_unavailable, ${omitted}) AND ${isNull}
                      AND NOT list_has_any(event_unavailable, list_transform([${names}], lambda name: ${setToNull} || name)))\
                  """)
              .with("names", namesOf(column))
              .with("omitted", literal(InputStats.ALL_OMITTED))
              .with("isNull", isNull)
              .with("setToNull", literal(InputStats.SET_TO_NULL))
              .sql());
    }
    if (nullKeepsValue()) {
      ways.add(
          Sql.of(
              "%s AND %s",
              isUpdate(),
              Sql.all(values(column), value -> Sql.of("coalesce(%s, '') = ''", value.text()))));
    }
    if (!patch.equals(NO_STEPS)) {
      ways.add(Sql.of("len(%s) = 0", stepsOf(column)));
    }
    return orFalse(Steps.anyOf(ways));
  }

  /** SQL for whether a row does not have a column's whole value. */
  Sql lacks(String column) {
    Sql partly =
        patch.equals(NO_STEPS)
            ? Sql.FALSE
            : Sql.of(
                "len(list_filter(%s, lambda s: len(s.path) > 1 OR s.action = 'TRUNCATE')) > 0",
                stepsOf(column));
    return steps.add(orFalse(Steps.anyOf(List.of(isUnchanged(column), partly))));
  }

  /** Whether an empty field in an update is an unavailable value. */
  boolean nullKeepsValue() {
    return settings.capture().nullKeepsValue() && !settings.key().isEmpty() && !slice.isLoad();
  }

  Sql isUpdate() {
    return Sql.of("%s = 'update'", operation);
  }

  private Sql stepsOf(String column) {
    return Sql.of("list_filter(%s, lambda s: lower(s.path[1]) IN (%s))", patch, namesOf(column));
  }

  /** All the names that a column has had, in lower case. */
  Sql namesOf(String column) {
    return Sql.list(
        Stream.concat(Stream.of(column, renames.column(column)), renames.names().keySet().stream())
            .filter(name -> Names.same(renames.column(name), renames.column(column)))
            .distinct()
            .toList(),
        name -> Sql.of("lower(%s)", literal(name)));
  }

  private Stream<IncomingColumn> fields(String column, boolean old) {
    return read.values().stream()
        .filter(field -> field.old() == old && renames.isOf(column, field.name()));
  }

  private static Sql orFalse(Sql condition) {
    return condition.equals(Sql.FALSE) ? condition : Sql.of("(%s) IS TRUE", condition);
  }
}
