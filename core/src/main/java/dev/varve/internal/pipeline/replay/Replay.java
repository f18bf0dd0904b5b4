package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Replayed;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.ChangeOrder;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Retraction;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Logs all of a table's input again, from the changelog and the rejects, so that its columns, types
 * and times become those of a new lake. A batch does that only where it must, as it costs as much
 * as a first run.
 */
public final class Replay {
  private final Session session;
  private final Catalog catalog;
  private final TableLog log;
  private final TableSettings settings;
  private final Map<Long, InputFields> fields;
  private final Set<String> retyped;

  private Replay(
      Session session,
      Catalog catalog,
      TableLog log,
      TableSettings settings,
      Map<Long, InputFields> fields,
      Set<String> retyped) {
    this.session = session;
    this.catalog = catalog;
    this.log = log;
    this.settings = settings;
    this.fields = fields;
    this.retyped = retyped;
  }

  /**
   * The replay that a batch needs, if any.
   *
   * @param committed is read only if the batch may need one
   */
  public static Optional<Replay> forBatch(
      Session session,
      Catalog catalog,
      Supplier<TableLog> committed,
      TableState known,
      TableSettings settings,
      Delivery delivery,
      boolean rebuild) {
    Retraction retraction = delivery.retraction();
    if (known.schema().columns().isEmpty()
        || (!rebuild
            && retraction == null
            && (known.retractions().isEmpty() || delivery.isEmpty()))) {
      return Optional.empty();
    }
    TableLog before = committed.get();
    TableLog after = before.with(retraction);
    Supplier<Map<Long, InputFields>> fields =
        () -> session.once(after, () -> fields(session, catalog, after, settings));
    Function<Set<String>, Optional<Replay>> retyping =
        names -> Optional.of(new Replay(session, catalog, after, settings, fields.get(), names));
    boolean undo = retraction != null && retraction.action() == Retraction.Action.UNDO;
    Set<String> all = Set.copyOf(Field.names(before.schema().fields()));
    // A table of which nothing counts keeps its columns for its readers, until something does.
    if (hasNoRows(after)) {
      return delivery.rows().slices().isEmpty() ? Optional.empty() : retyping.apply(all);
    }
    if (undo && hasNoRows(before)) {
      return retyping.apply(all);
    }
    if (retraction != null
        && undo
        && retraction.parts().stream().anyMatch(LoggedValues.keptAsText(before)::contains)) {
      return retyping.apply(Set.of());
    }
    if (rebuild && ChangeOrder.differs(before.settings(), settings)) {
      return retyping.apply(Set.of());
    }
    if (retraction == null
        || undo
        || retraction.parts().stream().allMatch(InputPart::onlyRejects)) {
      return Optional.empty();
    }
    Set<String> changed =
        new ColumnNeeds(session, after, settings, fields.get()).changedBy(retraction.parts());
    return changed.isEmpty() ? Optional.empty() : retyping.apply(changed);
  }

  /** What a decoder may go by: the table without the columns that are to be typed anew. */
  public TableState trustedPartOf(TableState table) {
    Schema schema = table.schema();
    return table.with(
        new Schema(
            schema.columns().stream().filter(column -> !retyped.contains(column.name())).toList(),
            schema.renames()));
  }

  /** Puts the table's old input before some that is new. */
  public Delivery before(Delivery next, Remarks remarks) {
    requireOrderColumns();
    Map<Long, LedgerEntry> taken =
        log.taken().stream().collect(toMap(LedgerEntry::id, entry -> entry));
    Map<Long, Input> inputs = new LinkedHashMap<>();
    for (LedgerEntry counted : log.entries()) {
      LedgerEntry entry = requireNonNull(taken.get(counted.id()));
      inputs.put(
          entry.id(),
          LoggedSlices.inputOf(entry, entry.retryOf() == null ? null : taken.get(entry.retryOf())));
    }
    List<InputPart> restored =
        next.retraction() != null && next.retraction().action() == Retraction.Action.UNDO
            ? next.retraction().parts()
            : List.of();
    // Restored rows may bring back values that the columns, as they are, have no type for.
    Set<String> asked = new HashSet<>(retyped);
    InputPart.entriesOf(restored, log.taken())
        .forEach(
            entry ->
                requireNonNull(fields.get(entry.id()))
                    .names()
                    .forEach(name -> asked.add(log.schema().renames().column(name))));
    LoggedSlices counting = new LoggedSlices(session, log, settings, fields);
    List<Slice> slices =
        counting.of(
            log.entries(),
            ColumnNeeds.related(asked, log.schema()),
            name -> true,
            (task, rows) -> rows);
    TableState table = trustedPartOf(log.state().known(log.taken(), log.retractions()));
    Sql rejects = session.keep("rejects", Sql.of("FROM %s", log.standingRejects(catalog)));
    DecodedRows rows =
        DecodedRows.rows(slices, List.of(), counting.counts())
            .plus(new RejectDecoder(session, settings, table).decode(rejects, inputs, remarks));
    remarks.note("%s all of the changelog's rows again.".formatted(remarks.verb("Logged", "log")));
    return next.after(
        List.copyOf(inputs.values()),
        rows,
        new Replayed(
            log.taken(),
            fields,
            new LoggedSlices(session, log.retracted(), settings, fields).asText(),
            retractedRejects()));
  }

  private @Nullable Rows retractedRejects() {
    List<InputPart> parts = log.retractions().undoable();
    if (InputPart.entriesOf(parts, log.taken()).stream()
        .allMatch(entry -> entry.contents().rejected() == 0)) {
      return null;
    }
    SelectList columns =
        SelectList.of("file", "row", "reason", "raw", "layout", "message", "key", "input");
    return Rows.in(
        session.keep(
            "retracted",
            Relation.ofQuery(
                Sql.of(
                    "SELECT %s FROM %s",
                    columns, new Rejects(catalog).within(log.table(), log.taken(), parts)),
                columns.names())));
  }

  private void requireOrderColumns() {
    if (!ChangeOrder.differs(log.settings(), settings)) {
      return;
    }
    Renames renames = log.schema().renames().plus(settings.columns().renames());
    List<String> names =
        fields.values().stream()
            .distinct()
            .flatMap(input -> input.names().stream())
            .map(renames::column)
            .distinct()
            .toList();
    Stream.concat(
            Stream.ofNullable(settings.capture().time()), settings.capture().sequence().stream())
        .filter(column -> !Names.contains(names, renames.column(column)))
        .forEach(
            column -> {
              throw VarveException.failed(
                  "The changelog has no column '%s' to order its rows by.%s",
                  column, Names.suggestion(column, names));
            });
  }

  private static boolean hasNoRows(TableLog log) {
    return !log.retractions().isEmpty()
        && log.entries().stream()
            .allMatch(entry -> entry.contents().logged() + entry.contents().rejected() == 0);
  }

  private static Map<Long, InputFields> fields(
      Session session, Catalog catalog, TableLog log, TableSettings settings) {

    Map<Long, InputFields> all =
        new HashMap<>(new Ledger(catalog).fields(session, log.table(), log.taken()));
    Map<InputFields, InputFields> distinct = new HashMap<>();
    log.taken()
        .forEach(
            entry ->
                all.computeIfAbsent(
                    entry.id(),
                    id ->
                        distinct.computeIfAbsent(
                            entry.contents().logged() == 0
                                ? InputFields.NONE
                                : FormatOneFields.of(entry, log, settings),
                            same -> same)));
    return all;
  }
}
