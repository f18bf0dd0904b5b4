package dev.varve.internal.pipeline.replay;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.privacy.HashKeyCheck;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Inherited;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.EarlierPrivacy;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.expiries.Expiries;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Retraction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Feeds a table that has {@code from} with all that other tables hold of its origins. Their inputs
 * become its own, so it goes on in the source from where they were.
 */
public final class Takeover implements Feed {
  /**
   * A table whose rows are taken over.
   *
   * @param origins its own, in the shards that they now become
   * @param shard that of all its rows; empty if they keep their key
   */
  public record Donor(TableName table, KnownOrigins origins, String shard, long bytes) {}

  private final Catalog catalog;
  private final Naming naming;
  private final TableName heir;
  private final TableSettings settings;
  private final List<Donor> donors;
  private final SharedProgress progress;

  public Takeover(
      Catalog catalog,
      Naming naming,
      TableName heir,
      TableSettings settings,
      List<Donor> donors,
      SharedProgress progress) {
    this.catalog = catalog;
    this.naming = naming;
    this.heir = heir;
    this.settings = settings;
    this.donors = donors;
    this.progress = progress;
  }

  @Override
  public long bytes() {
    return donors.stream().mapToLong(Donor::bytes).sum();
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    return () -> new Batch(session, table, remarks).read();
  }

  private final class Batch {
    private final Session session;
    private final TableState table;
    private final Remarks remarks;
    private final List<Input> inputs = new ArrayList<>();
    private final List<LedgerEntry> entries = new ArrayList<>();
    private final List<InputPart> retracted = new ArrayList<>();
    private final List<EarlierPrivacy> earlierPrivacy = new ArrayList<>();
    private final Set<String> donorNames =
        donors.stream().map(donor -> donor.table().toString()).collect(toSet());
    private Map<List<Object>, Long> firstNeeded = Map.of();

    Batch(Session session, TableState table, Remarks remarks) {
      this.session = session;
      this.table = table;
      this.remarks = remarks;
    }

    Delivery read() {
      Map<Donor, TableLog> logs = new LinkedHashMap<>();
      for (Donor donor : donors) {
        catalog
            .load(Output.CHANGELOG.of(donor.table()))
            .map(changelog -> TableLog.read(session, catalog, donor.table(), changelog))
            .filter(log -> !table.origins().takenOver().contains(log.state().attempt().log()))
            .ifPresent(log -> logs.put(donor, log));
      }
      firstNeeded =
          progress.firstNeeded(
              logs.values().stream().flatMap(log -> log.taken().stream()).map(LedgerEntry::origin));
      DecodedRows rows = Delivery.NOTHING.rows();
      List<KnownOrigins.Known> origins = new ArrayList<>();
      List<String> takenOver = new ArrayList<>(table.origins().takenOver());
      List<Expiries.Donor> expiries = new ArrayList<>();
      long shift = table.nextId() - 1;
      for (Map.Entry<Donor, TableLog> each : logs.entrySet()) {
        TableLog log = each.getValue();
        rows = rows.plus(add(each.getKey(), log, shift));
        if (log.state().removal() != null) {
          expiries.add(new Expiries.Donor(log, each.getKey().shard(), shift));
        }
        for (KnownOrigins.Known known : each.getKey().origins().origins()) {
          origins.add(
              new KnownOrigins.Known(
                  known.origin(), known.shard(), known.input() + shift, known.since()));
        }
        takenOver.addAll(each.getKey().origins().takenOver());
        takenOver.add(log.state().attempt().log());
        shift += LedgerEntry.nextId(log.taken()) - 1;
      }
      origins.addAll(table.origins().origins());
      if (!logs.isEmpty()) {
        remarks.note(
            "It takes over the rows of %s, which 'varve drop' can remove once nothing reads %s."
                .formatted(
                    Remarks.some(
                        logs.values().stream().map(log -> log.table().toString()).toList()),
                    logs.size() == 1 ? "it" : "them"));
      }
      return Delivery.of(inputs, rows)
          .with(retracted.isEmpty() ? null : new Retraction(Retraction.Action.RETRACT, retracted))
          .with(
              new Inherited(
                  entries,
                  logs.values().stream().anyMatch(log -> log.state().events()),
                  new KnownOrigins(origins, takenOver, null),
                  expiries.isEmpty()
                      ? null
                      : new Expiries(session, catalog, heir).takeOver(expiries, remarks.isDryRun()),
                  earlierPrivacy));
    }

    /** Adds a table's inputs under ids that are greater by {@code shift}, and gives their rows. */
    private DecodedRows add(Donor donor, TableLog log, long shift) {
      TableState state = log.state().known(log.taken(), log.retractions());
      boolean namesKey =
          log.state().events()
              || log.taken().stream().anyMatch(entry -> entry.origin().fromDatabase());
      List<String> key = namesKey ? log.settings().key() : List.of();
      TableSettings keyed = settings.withoutFrom().orKey(key);
      OldInput old = OldInput.of(session, catalog, log, keyed, Map.of());
      LoggedSlices logged = new LoggedSlices(session, log, keyed, old);
      Map<Long, Long> counts = logged.counts();
      Map<Long, LedgerEntry> moved = new HashMap<>();
      Map<Long, Input> byOldId = new HashMap<>();
      for (LedgerEntry entry : log.entries()) {
        LedgerEntry own =
            new LedgerEntry(
                entry.id() + shift,
                entry.id() + shift,
                entry.attempt(),
                originOf(entry, donor, shift),
                entry.contents(),
                entry.load() == null ? null : entry.part().shifted(shift),
                entry.snapshot(),
                null);
        moved.put(entry.id(), own);
        byOldId.put(
            entry.id(),
            new Input(
                own.id(),
                own.origin(),
                old.inputOf(entry).named(),
                own.load() == null ? null : own.part().role(),
                own.snapshot(),
                counts.containsKey(entry.id()) ? moved.get(entry.retryOf()) : null));
      }
      for (LedgerEntry entry : log.taken()) {
        if (byOldId.containsKey(entry.id())) {
          inputs.add(byOldId.get(entry.id()));
          entries.add(moved.get(entry.id()));
        } else if (entry.snapshot() == null
            && entry.retryOf() == null
            && !entry.origin().isStatement()
            && !entry.origin().isImport()
            && !log.retractions().isSuperseded(entry)) {
          addRetracted(entry.id() + shift, originOf(entry, donor, shift));
        }
      }
      OldRowProtector protector = new OldRowProtector(session, log, keyed);
      boolean protects = privacyOf(log, keyed, shift).altersRows();
      DecodedRows rows =
          DecodedRows.rows(
              logged.of(
                  log.entries(),
                  name -> protects && protector.mayRetype(name),
                  name -> true,
                  (task, some) -> some),
              List.of(),
              counts);
      if (protects) {
        OldRowProtector.Result result = protector.counting(rows);
        protector.requireResolved(result);
        rows = result.rows();
      }
      List<Slice> slices =
          rows.slices().stream().map(slice -> moved(slice, shift, byOldId)).toList();
      Sql rejects = session.keep("rejects", Sql.of("FROM %s", log.standingRejects(catalog)));
      DecodedRows rejected =
          new RejectDecoder(session, keyed, state, old.fields()).decode(rejects, byOldId, remarks);
      return new DecodedRows(
              slices,
              List.of(),
              rows.rowsRead().entrySet().stream()
                  .collect(toMap(count -> count.getKey() + shift, Map.Entry::getValue)),
              List.of(),
              key,
              log.state().documents(),
              false,
              List.of(),
              Set.of())
          .plus(protector.rejects(rejected, shift).rows());
    }

    /** The old table keeps its rows as they are, so the settings act on their copy unasked. */
    private PrivacyChange privacyOf(TableLog log, TableSettings keyed, long shift) {
      HashKeyCheck.requireSame(session, log.table(), log.state());
      PrivacyChange change =
          PrivacyChange.isPossible(log.state(), keyed)
              ? PrivacyChange.of(session, catalog, log, keyed, remarks)
              : PrivacyChange.none(log.state());
      if (change.clears()) {
        throw VarveException.failed(
            "Its privacy settings differ from those of %s, so that it would lose %s. Give it the"
                + " same hash_columns and compute, and change them once it has the rows.",
            log.table(), change.whatGoes());
      }
      if (change.purges()) {
        remarks.note(
            "It does not take %s from %s, which holds them until it is dropped."
                .formatted(change.whatGoes(), log.table()));
      }
      change.earlier().forEach(past -> earlierPrivacy.add(past.shifted(shift)));
      return change;
    }

    /** It keeps the input from being taken again. A file can be restored, from the source. */
    private void addRetracted(long id, Origin origin) {
      boolean skips = origin.isFile();
      inputs.add(
          new Input(
              id, skips && !origin.wasSkipped() ? origin.skipped(id) : origin, null, null, null));
      if (skips) {
        retracted.add(new InputPart(id, id, 0, null, false));
      }
    }

    private Origin originOf(LedgerEntry entry, Donor donor, long shift) {
      Origin old = entry.origin();
      Origin own =
          old.handedOn(
              shift,
              Origin.namesTransactions(old.fileName())
                  ? old.tables()
                  : old.tables().stream()
                      .map(name -> isDonor(name) ? heir.toString() : name)
                      .distinct()
                      .toList(),
              old.offsets().stream()
                  .map(
                      range ->
                          range.before(
                              firstNeeded.getOrDefault(
                                  SharedProgress.partition(range), Long.MAX_VALUE),
                              donorNames))
                  .toList());
      Origin placed = donor.shard().isEmpty() ? own : own.inShard(donor.shard());
      return old.isFile() && progress.behindIn(old).isPresent() ? placed.outdated() : placed;
    }

    private boolean isDonor(String name) {
      return donorNames.contains(name)
          || donorNames.contains(naming.table(TableName.parse(name)).toString());
    }
  }

  /** Here the rows arrive anew, so they keep nothing of their first arrival. */
  private static Slice moved(Slice slice, long shift, Map<Long, Input> inputs) {
    return new Slice(
        slice
            .rows()
            .map(
                (task, rows) ->
                    rows.replacing("input", Sql.of("input + %s", number(shift)))
                        .replacing("logged", Sql.of("CASE WHEN false THEN logged END"))),
        slice.fields(),
        slice.form(),
        slice.readAs(),
        slice.raw(),
        slice.layout(),
        slice.inputs().stream().map(input -> requireNonNull(inputs.get(input.id()))).toList(),
        slice.problems(),
        slice.beforeText(),
        slice.scanned(),
        slice.lacking(),
        slice.protection());
  }
}
