package dev.varve.internal.pipeline.replay;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.ingest.Typing;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Finds the columns that only retracted rows called for, or called for in their present type. It
 * reads those rows and a sample of the others, and all the others only in columns that stay in
 * doubt.
 */
final class ColumnNeeds {
  private static final int SAMPLE_INPUTS = 20;
  private static final long SAMPLE_ROWS = 2000;
  private static final Rows.Step ALL = (task, rows) -> rows;

  private final Session session;
  private final TableLog after;
  private final TableSettings settings;
  private final OldInput old;

  /** Takes the log as it is with the retraction. */
  ColumnNeeds(Session session, TableLog after, TableSettings settings, OldInput old) {
    this.session = session;
    this.after = after;
    this.settings = settings;
    this.old = old;
  }

  /** The names of the columns that would be other than they are, had some parts never come. */
  Set<String> changedBy(List<InputPart> retracted) {
    TableLog lost = after.retracted().within(retracted);
    Optional<Schema> ofLost = attempt(() -> columns(lost, lost.entries(), name -> true, ALL));
    Schema ofSample =
        attempt(
                () ->
                    columns(after, sample(), name -> true, (task, rows) -> rows.limit(SAMPLE_ROWS)))
            .orElse(Schema.EMPTY);
    List<String> doubtful =
        ofLost.orElse(after.schema()).columns().stream()
            .filter(
                column ->
                    ofSample
                        .column(column.name())
                        .filter(seen -> Widening.isWithin(column.type(), seen.type()))
                        .isEmpty())
            .map(Column::name)
            .toList();
    return doubtful.isEmpty() ? Set.of() : changedAmong(doubtful);
  }

  /** Those of some columns and their siblings that the rows which count would give otherwise. */
  private Set<String> changedAmong(Collection<String> names) {
    Predicate<String> asked = related(names, after.schema());
    Schema needed = columns(after, after.entries(), asked, ALL);
    return after.schema().columns().stream()
        .filter(column -> names.stream().anyMatch(name -> Siblings.isFamily(name, column.name())))
        .filter(
            column ->
                needed
                    .column(column.name())
                    .filter(own -> isSame(own.type(), column.type()))
                    .isEmpty())
        .map(Column::name)
        .collect(toSet());
  }

  /** Tells the fields whose values can have gone to one of some columns. */
  static Predicate<String> related(Collection<String> columns, Schema schema) {
    return field ->
        columns.stream()
            .anyMatch(column -> Siblings.isFamily(schema.renames().column(field), column));
  }

  /** The order of a struct's members follows the input's, and is no difference. */
  static boolean isSame(Type one, Type other) {
    return Widening.isWithin(one, other) && Widening.isWithin(other, one);
  }

  /** The latest inputs that differ in their fields. */
  private List<LedgerEntry> sample() {
    Map<InputFields, LedgerEntry> latest = new HashMap<>();
    for (int i = after.entries().size() - 1; i >= 0 && latest.size() < SAMPLE_INPUTS; i--) {
      LedgerEntry entry = after.entries().get(i);
      if (entry.contents().logged() > 0) {
        latest.putIfAbsent(old.fieldsOf(entry), entry);
      }
    }
    return latest.values().stream().sorted(comparingLong(LedgerEntry::id)).toList();
  }

  private Schema columns(
      TableLog log, List<LedgerEntry> entries, Predicate<String> wanted, Rows.Step some) {
    List<Slice> slices =
        new LoggedSlices(session, log, settings, old)
            .sparingRepeats()
            .of(entries, wanted, wanted, some);
    return Typing.columnsFor(
        session, DecodedRows.rows(slices, List.of(), Map.of()), settings, log.schema());
  }

  /** A part of a file may not show whether its dates have the day first. */
  private static Optional<Schema> attempt(Supplier<Schema> columns) {
    try {
      return Optional.of(columns.get());
    } catch (UnreadableInput unsettled) {
      return Optional.empty();
    }
  }
}
