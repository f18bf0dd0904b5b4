package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNull;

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
import dev.varve.internal.pipeline.ingest.Reloads;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Replayed;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.ChangeOrder;
import dev.varve.internal.state.changelog.FutureChanges;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Retraction;
import dev.varve.internal.state.ledger.StampLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Logs all of a table's input again, from the changelog and the rejects, so that its columns, types
 * and times become those of a new lake. A batch does that only where it must, as it costs several
 * times as much as a first run.
 */
public final class Replay {
  /**
   * A table as it is committed, and what its next batch is to do besides taking input.
   *
   * @param committed is read only if the batch may need a replay
   * @param timesMove whether some logged rows are known to need other times
   */
  public record Occasion(
      Supplier<TableLog> committed,
      TableState known,
      TableSettings settings,
      SettingsChange change,
      PrivacyChange privacy,
      boolean rebuild,
      boolean timesMove) {}

  /** The rows that count, and the parts of a {@link Replayed}. */
  private record Carried(
      DecodedRows rows,
      Map<Long, InputFields> fields,
      @Nullable Rows retractedRows,
      @Nullable Rows retractedRejects) {}

  private final Session session;
  private final Catalog catalog;
  private final TableLog log;
  private final TableSettings settings;
  private final OldInput old;
  private final Set<String> retyped;
  private final boolean rebuild;

  /** Whether the rows must pass privacy settings that they have not passed yet. */
  private final boolean protects;

  private Replay(
      Session session,
      Catalog catalog,
      TableLog log,
      TableSettings settings,
      OldInput old,
      Set<String> retyped,
      Occasion occasion) {
    this.rebuild = occasion.rebuild();
    this.protects = occasion.privacy().altersRows();
    this.session = session;
    this.catalog = catalog;
    this.log = log;
    this.settings = settings;
    this.old = old;
    this.retyped = new HashSet<>(retyped);
    if (protects) {
      Field.names(log.schema().fields()).stream()
          .filter(protector()::mayRetype)
          .forEach(this.retyped::add);
    }
  }

  /** The replay that a batch needs, if any. */
  public static Optional<Replay> forBatch(
      Session session, Catalog catalog, Occasion occasion, Delivery delivery) {
    Retraction retraction = delivery.retraction();
    SettingsChange change = occasion.change();
    TableSettings settings = occasion.settings();
    if ((occasion.known().schema().columns().isEmpty() && !occasion.privacy().altersRows())
        || (!occasion.rebuild()
            && !occasion.timesMove()
            && retraction == null
            && (occasion.known().retractions().isEmpty()
                || (delivery.isEmpty() && !change.any())))) {
      return Optional.empty();
    }
    TableLog before = occasion.committed().get();
    TableLog after = before.with(retraction);
    boolean undo = retraction != null && retraction.action() == Retraction.Action.UNDO;
    Supplier<OldInput> old =
        () ->
            session.once(
                after,
                () ->
                    OldInput.of(
                        session,
                        catalog,
                        after,
                        settings,
                        occasion.rebuild() || undo
                            ? new LoadRoles(after, settings).decide(session)
                            : Map.of()));
    Function<Set<String>, Optional<Replay>> retyping =
        names ->
            Optional.of(new Replay(session, catalog, after, settings, old.get(), names, occasion));
    List<InputPart> asText = LoggedValues.keptAsText(before);
    // Retracted rows can be read by other settings only once they are kept as text.
    boolean outdatesRetracted =
        change.any()
            && before.retractions().undoable().stream()
                .anyMatch(part -> !part.onlyRejects() && !asText.contains(part));
    boolean needed =
        occasion.timesMove()
            || occasion.privacy().altersRows()
            || outdatesRetracted
            || !change.differences().isEmpty()
            || ChangeOrder.differs(before.settings(), settings)
            || (occasion.rebuild()
                && after.entries().stream()
                    .anyMatch(entry -> FutureChanges.isSuspect(entry, StampLimit.now())))
            || (occasion.rebuild() && Reloads.anyUncompared(after, settings))
            || (occasion.rebuild() && hasRejectsToTry(session, catalog, after, change))
            || (undo && requireNonNull(retraction).parts().stream().anyMatch(asText::contains));
    // A table of which nothing counts keeps its columns for its readers, until something does.
    if (hasNoRows(after) ? !delivery.rows().slices().isEmpty() : undo && hasNoRows(before)) {
      return retyping.apply(Set.copyOf(Field.names(before.schema().fields())));
    }
    Set<String> changed = new HashSet<>(change.retyped());
    if (retraction != null
        && !undo
        && !hasNoRows(after)
        && !retraction.parts().stream().allMatch(InputPart::onlyRejects)) {
      changed.addAll(
          new ColumnNeeds(session, after, settings, old.get()).changedBy(retraction.parts()));
    }
    return needed || !changed.isEmpty() ? retyping.apply(changed) : Optional.empty();
  }

  /** What a decoder may go by: the table without the columns that are to be typed anew. */
  public TableState trustedPartOf(TableState table) {
    Schema schema = table.schema();
    return table.with(
        new Schema(
            schema.columns().stream().filter(column -> !retyped.contains(column.name())).toList(),
            schema.renames()));
  }

  /**
   * Puts the table's old input before some that is new.
   *
   * @param sessions gives more sessions, for reading the source
   */
  public Delivery before(Delivery next, Supplier<Session> sessions, Remarks remarks) {
    requireOrderColumns();
    OldInput known =
        new SourceStamps(sessions, log, settings, old)
            .learn(TimesCheck.perhapsMisread(session, log, old), remarks);
    Map<Long, Input> inputs = new LinkedHashMap<>();
    log.entries().forEach(entry -> inputs.put(entry.id(), old.inputOf(entry)));
    noteFormerLoads(remarks);
    List<InputPart> restored =
        next.retraction() != null && next.retraction().action() == Retraction.Action.UNDO
            ? next.retraction().parts()
            : List.of();
    // Restored rows may bring back values that the columns, as they are, have no type for.
    Set<String> asked = new HashSet<>(retyped);
    InputPart.entriesOf(restored, log.taken())
        .forEach(
            entry ->
                old.fieldsOf(entry)
                    .names()
                    .forEach(name -> asked.add(log.schema().renames().column(name))));
    LoggedSlices counting = new LoggedSlices(session, log, settings, known);
    Predicate<String> typedAnew = ColumnNeeds.related(asked, log.schema());
    List<Slice> slices =
        counting.of(log.entries(), typedAnew, name -> true, (task, rows) -> rows).stream()
            .map(slice -> rebuild ? judgedAnew(slice) : slice)
            .toList();
    TableState table = trustedPartOf(log.state().known(log.taken(), log.retractions()));
    Sql rejects = session.keep("rejects", Sql.of("FROM %s", log.standingRejects(catalog)));
    RejectDecoder decoder = new RejectDecoder(session, settings, table, old.fields());
    DecodedRows logged = DecodedRows.rows(slices, List.of(), counting.counts());
    LoggedSlices retracted = new LoggedSlices(session, log.retracted(), settings, known);
    Carried carried =
        protects
            ? protect(logged, retracted, decoder, fieldsFromNowOn(known))
            : new Carried(
                logged,
                fieldsFromNowOn(known),
                retracted.asText(),
                retractedRejects().map(Rows::in).orElse(null));
    DecodedRows rows =
        carried
            .rows()
            .plus(protector().rejects(decoder.decode(rejects, inputs, remarks), 0).rows());
    remarks.note("%s all of the changelog's rows again.".formatted(remarks.verb("Logged", "log")));
    return next.after(
        List.copyOf(inputs.values()),
        rows,
        new Replayed(
            log.taken(),
            log.settings(),
            carried.fields(),
            carried.retractedRows(),
            carried.retractedRejects(),
            log.state().removal() == null ? Schema.EMPTY : table.schema()));
  }

  private Carried protect(
      DecodedRows logged,
      LoggedSlices retracted,
      RejectDecoder decoder,
      Map<Long, InputFields> fields) {
    OldRowProtector protector = protector();
    OldRowProtector.Result counting = protector.counting(logged);
    protector.requireResolved(counting);
    OldRowProtector.Result others =
        protector.retracted(
            DecodedRows.rows(
                retracted.of(
                    log.retracted().entries(),
                    protector::mayRetype,
                    name -> true,
                    (task, rows) -> rows),
                List.of(),
                Map.of()));
    ProtectedRetractions kept = new ProtectedRetractions(session, log, settings);
    others.rows().slices().forEach(kept::addRows);
    retractedRejects()
        .ifPresent(
            stored ->
                kept.addRejects(
                    stored,
                    protector
                        .rejects(decoder.decode(stored.sql(), old.inputs(), new Remarks()), 0)
                        .rows()
                        .slices(),
                    protector.altersKey()));
    return new Carried(
        counting.rows(),
        ProtectedLedgerFields.of(
            fields,
            Stream.concat(counting.steps().stream(), others.steps().stream()).toList(),
            protector),
        kept.rows(),
        kept.rejects());
  }

  private OldRowProtector protector() {
    return new OldRowProtector(session, log, settings);
  }

  /** Without its logged time, a row that is stamped in the future is rejected as a new one is. */
  private static Slice judgedAnew(Slice slice) {
    return slice.with(
        slice.rows().map((task, rows) -> rows.replacing("logged_time", Sql.of("NULL::BIGINT"))));
  }

  /** Fields have the names that the settings give, and a former load's operations are no field. */
  private Map<Long, InputFields> fieldsFromNowOn(OldInput known) {
    Map<Long, InputFields> all = new HashMap<>(known.fields());
    EarlierColumns.changed(log, settings, known.fields())
        .forEach(
            (id, names) ->
                all.computeIfPresent(
                    id,
                    (same, own) ->
                        own.with(
                                own.fields().stream()
                                    .filter(
                                        field ->
                                            !EarlierColumns.becomesOldValue(
                                                field, own, names, settings))
                                    .toList())
                            .under(names)));
    for (LedgerEntry entry : formerLoads()) {
      InputFields own = requireNonNull(all.get(entry.id()));
      List<InputField> rest = new ArrayList<>(own.fields());
      own.field(LoggedSlices.OPERATION).ifPresent(rest::remove);
      all.put(entry.id(), own.with(rest));
    }
    return all;
  }

  private List<LedgerEntry> formerLoads() {
    return log.entries().stream()
        .filter(entry -> entry.load() != null && old.inputOf(entry).load() == null)
        .toList();
  }

  private void noteFormerLoads(Remarks remarks) {
    List<String> paths =
        formerLoads().stream().map(entry -> entry.origin().path()).distinct().toList();
    if (!paths.isEmpty() && settings.capture().operation() != null) {
      remarks.note(
          "The rows of %s count as inserts, since a load does not keep '%s'. %s"
              .formatted(
                  Remarks.some(paths),
                  settings.capture().operation(),
                  UnappliedSettings.startAgain(log.table())));
    }
  }

  private Optional<Relation> retractedRejects() {
    List<InputPart> parts = log.retractions().undoable();
    if (InputPart.entriesOf(parts, log.taken()).stream()
        .allMatch(entry -> entry.contents().rejected() == 0)) {
      return Optional.empty();
    }
    SelectList columns =
        SelectList.of("file", "row", "reason", "raw", "layout", "message", "key", "input");
    return Optional.of(
        session.keep(
            "retracted",
            Relation.ofQuery(
                Sql.of(
                    "SELECT %s FROM %s",
                    columns, new Rejects(catalog).within(log.table(), log.taken(), parts)),
                columns.names())));
  }

  private void requireOrderColumns() {
    if (!ChangeOrder.differs(log.settings(), settings) || LedgerEntry.areOnlyImports(log.taken())) {
      return;
    }
    Renames renames = log.schema().renames().plus(settings.columns().renames());
    List<String> names =
        old.fields().values().stream()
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

  /** Those that other settings may accept, and those that an earlier rebuild made. */
  private static boolean hasRejectsToTry(
      Session session, Catalog catalog, TableLog log, SettingsChange change) {
    return !Rejects.holders(log.entries()).isEmpty()
        && session.count(
                Sql.of(
                    "%s WHERE %s OR json_extract_string(layout, 'form') = 'LOGGED'",
                    log.standingRejects(catalog), Sql.bool(change.any())))
            > 0;
  }

  private static boolean hasNoRows(TableLog log) {
    return !log.retractions().isEmpty()
        && log.entries().stream()
            .allMatch(entry -> entry.contents().logged() + entry.contents().rejected() == 0);
  }
}
