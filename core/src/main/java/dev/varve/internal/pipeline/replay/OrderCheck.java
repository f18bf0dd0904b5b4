package dev.varve.internal.pipeline.replay;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Sequences;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Utf8;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.merge.StoredOrder;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputOrder;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Finds whether today's rules would give a table's old input other times, or put it in an order
 * that makes other rows. A mirror or history records the revision of the rules that it follows, so
 * only one of an earlier revision has its rows read, and only until its next commit.
 */
public final class OrderCheck {
  private static final String SEQUENCES = "hexadecimal and negative sequences compare as numbers";
  private static final String NAMES =
      "file names compare with their digits as numbers, and then by folder and version";
  private static final String KEY_CHANGES = "key changes at one instant take effect together";
  private static final String REPEATED_ROWS = "a row keeps its version while loads repeat it";

  /**
   * What a check has found.
   *
   * @param rules in words, those by which the table would differ; empty if it can carry on
   * @param timesMove whether the changelog would differ too, so that only a replay mends it
   * @param corrected the ledger's entries whose greatest sequence is another in today's form, or
   *     that lacked a snapshot's start
   * @param notes what a rebuild cannot mend
   */
  public record Result(
      List<String> rules, boolean timesMove, List<LedgerEntry> corrected, List<String> notes) {
    public static final Result SAME = new Result(List.of(), false, List.of(), List.of());

    public Optional<String> problem(TableName table) {
      return rules.isEmpty()
          ? Optional.empty()
          : Optional.of(
              "Its old input would give other rows today, since %s. Apply that to all rows with 'varve rebuild %s'."
                  .formatted(String.join("; and since ", rules), table));
    }

    public TableState correct(TableState known) {
      Map<Long, LedgerEntry> byId =
          corrected.stream().collect(toMap(LedgerEntry::id, entry -> entry));
      return byId.isEmpty()
          ? known
          : known.with(
              known.entries().stream().map(entry -> byId.getOrDefault(entry.id(), entry)).toList());
    }
  }

  private final Session session;
  private final TimesCheck times;
  private final TableState known;
  private final Supplier<TableLog> committed;

  /**
   * @param sessions gives more sessions, for reading the source
   * @param committed is read only for tables of an earlier revision
   */
  public OrderCheck(
      Session session,
      Supplier<Session> sessions,
      Catalog catalog,
      TableName table,
      TableState known,
      Supplier<TableLog> committed) {
    this.session = session;
    this.times = new TimesCheck(session, sessions, catalog, table);
    this.known = known;
    this.committed = committed;
  }

  /**
   * Checks the table as it is committed.
   *
   * @param derived the mirror and history, as far as they exist
   * @param remade those of them that are about to be made anew in any case
   */
  public Result run(TableSettings settings, Map<Output, Table> derived, Set<Output> remade) {
    if (known.schema().columns().isEmpty()) {
      return Result.SAME;
    }
    List<String> rules = new ArrayList<>(times.byLedger(known, settings));
    // An output that is added may be the first to follow a changelog of an earlier revision.
    if (settings.derived().stream()
        .map(derived::get)
        .noneMatch(output -> output == null || OutputMarker.of(output).followsEarlierOrder())) {
      return new Result(rules, !rules.isEmpty(), List.of(), List.of());
    }
    TableLog log = committed.get();
    boolean earlier =
        derived.values().stream().anyMatch(output -> OutputMarker.of(output).followsEarlierOrder());
    times.byChangelog(log, earlier).stream()
        .filter(rule -> !rules.contains(rule))
        .forEach(rules::add);
    EarlierEvents events = new EarlierEvents(session, log);
    Map<Long, String> greatest = rules.isEmpty() ? greatestSequences(log) : Map.of();
    List<LedgerEntry> entries = events.withStarts(withGreatest(greatest));
    List<LedgerEntry> corrected =
        IntStream.range(0, entries.size())
            .filter(i -> !entries.get(i).equals(known.entries().get(i)))
            .mapToObj(entries::get)
            .toList();
    List<String> notes = earlier ? events.beyondRepair() : List.of();
    if (!rules.isEmpty()) {
      return new Result(rules, true, corrected, notes);
    }
    Map<Output, Table> kept = new EnumMap<>(Output.class);
    for (Output output : settings.derived()) {
      Table own = derived.get(output);
      if (own != null && !remade.contains(output) && carriesOnInEarlierOrder(log, output, own)) {
        kept.put(output, own);
      }
    }
    List<String> suspects = kept.isEmpty() ? List.of() : mendedRules(log, !greatest.isEmpty());
    if (!suspects.isEmpty()
        && rowsDiffer(corrected.isEmpty() ? log : log.withTaken(entries), kept)) {
      rules.add(String.join(", or since ", suspects));
    }
    return new Result(rules, false, corrected, notes);
  }

  /** Those that bear on a log's input. Without a key, the order counts only beside a truncate. */
  private List<String> mendedRules(TableLog log, boolean otherSequences) {
    boolean keyed = !log.settings().key().isEmpty();
    boolean ordered = keyed || log.has(InputStats.Trait.TRUNCATES);
    List<String> rules = new ArrayList<>();
    if (ordered && otherSequences) {
      rules.add(SEQUENCES);
    }
    if (ordered && namesMove(log)) {
      rules.add(NAMES);
    }
    if (keyed && changesKeys(log)) {
      rules.add(KEY_CHANGES);
    }
    rules.addAll(new EarlierEvents(session, log).mendedRules());
    if (StoredOrder.mayRepeatRows(log)) {
      rules.add(REPEATED_ROWS);
    }
    return rules;
  }

  /** By {@code _input}, retracted or not. Empty if every sequence sorts as it did. */
  private Map<Long, String> greatestSequences(TableLog log) {
    List<LedgerEntry> entries =
        log.taken().stream().filter(entry -> entry.contents().lastSequence() != null).toList();
    Map<Long, String> greatest = new HashMap<>();
    if (entries.isEmpty()
        || (log.settings().capture().sequence().isEmpty() && !log.state().events())) {
      return greatest;
    }
    Rows rows =
        log.changelog()
            .without(List.of())
            .scan(
                InputIds.of(entries), List.of(), List.of(AddedColumn.INPUT, AddedColumn.SEQUENCE));
    Sql sequence = Sql.of("_sequence");
    TaskRunner runner = TaskRunner.of(session);
    if (runner.count(rows.where(Sequences.isHexadecimalOrNegative(sequence))) > 0) {
      SelectList last =
          SelectList.of().with("last", Sql.of("max(%s)", Sequences.sortable(sequence)));
      session.forEach(
          Sql.of(
              "SELECT _input, max(last) FROM %s WHERE last IS NOT NULL GROUP BY _input",
              runner.gather(
                  "checking the order",
                  rows,
                  (task, some) -> some.groupedBy(List.of("_input"), last))),
          row -> greatest.put(row.getLong(1), row.getString(2)));
    }
    return greatest;
  }

  /** A late change is found by these bounds, so they must be in the form that it is compared in. */
  private List<LedgerEntry> withGreatest(Map<Long, String> greatest) {
    TreeMap<Long, String> byInput = new TreeMap<>(greatest);
    return known.entries().stream()
        .map(
            entry ->
                byInput.subMap(entry.id(), entry.lastId() + 1).values().stream()
                    .max(Utf8::compare)
                    .filter(last -> !last.equals(entry.contents().lastSequence()))
                    .map(last -> entry.with(entry.contents().withLastSequence(last)))
                    .orElse(entry))
        .toList();
  }

  /** Revision 0 compared the names as plain text, and then the files' revisions. */
  private static boolean namesMove(TableLog log) {
    Comparator<Origin> earlier = comparing(Origin::fileName).thenComparingInt(Origin::revision);
    List<InputOrder.Placed> sorted =
        InputOrder.sorted(
            log.entries().stream()
                .filter(
                    entry ->
                        entry.holdsChanges()
                            || log.timeline()
                                .loadOf(entry.id())
                                .filter(Load::hasDuplicates)
                                .isPresent())
                .toList());
    return IntStream.range(1, sorted.size())
        .anyMatch(
            i ->
                Integer.signum(sorted.get(i).place().compareTo(sorted.get(i - 1).place()))
                    != Integer.signum(
                        earlier.compare(
                            sorted.get(i).entry().origin(), sorted.get(i - 1).entry().origin())));
  }

  /** Most sources name the old key in every update, and seldom another one. */
  private boolean changesKeys(TableLog log) {
    List<LedgerEntry> entries =
        log.entries().stream()
            .filter(entry -> entry.contents().has(InputStats.Trait.BEFORE_IMAGES))
            .toList();
    if (entries.isEmpty()) {
      return false;
    }
    Key key = log.key();
    Sql moves =
        Sql.any(
            IntStream.range(0, key.aliases().size()).boxed().toList(),
            part ->
                Sql.of(
                    "coalesce(%1$s, %2$s) IS DISTINCT FROM %2$s",
                    Conversion.fromText(
                        Changelog.entry(Sql.of("_before"), key.columns().get(part)),
                        key.columns().get(part).type()),
                    key.aliases().get(part)));
    return TaskRunner.of(session)
            .count(
                log.changelog()
                    .scan(InputIds.of(entries), key.aliases(), List.of(AddedColumn.BEFORE))
                    .where(moves))
        > 0;
  }

  /** Any other is made anew by its next run, or stops that for a reason of its own. */
  private static boolean carriesOnInEarlierOrder(TableLog log, Output output, Table table) {
    OutputMarker marker = OutputMarker.of(table);
    return marker.followsEarlierOrder()
        && marker.log().equals(log.state().attempt().log())
        && marker.batch() <= log.batch()
        && log.remembers(marker.batch())
        && marker.changedRules(log, output).isEmpty()
        && !table.hasUnseenCommits()
        && table.foreignChange().isEmpty();
  }

  /** A table that is behind a change of its columns cannot be compared, and counts as different. */
  private boolean rowsDiffer(TableLog log, Map<Output, Table> tables) {
    Map<Long, Map<Output, Table>> byBatch = new TreeMap<>();
    for (Map.Entry<Output, Table> each : tables.entrySet()) {
      OutputMarker marker = OutputMarker.of(each.getValue());
      if (!log.schema().fields().containsAll(marker.columns())) {
        return true;
      }
      byBatch
          .computeIfAbsent(marker.batch(), batch -> new EnumMap<>(Output.class))
          .put(each.getKey(), each.getValue());
    }
    return byBatch.entrySet().stream()
        .anyMatch(
            group -> StoredOrder.differs(session, log.asOf(group.getKey()), group.getValue()));
  }
}
