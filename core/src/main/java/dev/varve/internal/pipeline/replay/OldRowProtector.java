package dev.varve.internal.pipeline.replay;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.FieldRule;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.privacy.NameCheck;
import dev.varve.internal.pipeline.privacy.Protector;
import dev.varve.internal.pipeline.privacy.StoredValueLookup;
import dev.varve.internal.pipeline.privacy.StoredValues;
import dev.varve.internal.pipeline.replay.PrivacyDifference.Outstanding;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.EarlierPrivacy;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gives logged rows and rejects the part of today's privacy settings that they have yet to pass.
 */
final class OldRowProtector {
  /**
   * Some rows, before and after.
   *
   * @param unresolved those that count, and lack a value which an expression needs
   */
  record Step(Slice given, Slice made, Outstanding applied, List<Rows> unresolved) {}

  /** All the rows that are left, and how each slice came about. */
  record Result(DecodedRows rows, List<Step> steps) {}

  private final Session session;
  private final TableLog log;
  private final TableSettings settings;
  private final PrivacyDifference difference;
  private final boolean mayAlterRows;

  /** For each input that a retry made, the one whose rejects it began as. */
  private final Map<Long, Long> firstTaken = new HashMap<>();

  private final Map<Long, LedgerEntry> entries = new HashMap<>();

  OldRowProtector(Session session, TableLog log, TableSettings settings) {
    this.session = session;
    this.log = log;
    this.settings = settings;
    this.difference = new PrivacyDifference(log, settings);
    this.mayAlterRows = difference.mayAlterRows();
    for (LedgerEntry entry : log.taken()) {
      entries.put(entry.id(), entry);
      if (entry.retryOf() != null) {
        firstTaken.put(entry.id(), firstTaken.getOrDefault(entry.retryOf(), entry.retryOf()));
      }
    }
  }

  /** Whether a column's type may be another afterwards. */
  boolean mayRetype(String column) {
    FieldRule rule = difference.ruleNow(column);
    return (rule.action() != FieldRule.Action.KEEP && !difference.onlyOrders(column))
        || difference.isComputedNow(column)
        || FieldRule.ofRow(log.settings().privacy(), log.schema().renames()).member(column).action()
            == FieldRule.Action.HASH
        || (rule.mayAlterMembers()
            && log.schema().column(column).filter(own -> own.type().isNested()).isPresent());
  }

  /** Looks for mistakes in the settings' new names, which no input may come to show. */
  void checkNames(DecodedRows rows, Remarks remarks) {
    new NameCheck(rulesFor(settings.privacy(), true), List.of(), Set.of())
        .run(session, false, remarks);
    PrivacySettings added = difference.added();
    // A column that the old rows lack may be one that they have lost.
    new NameCheck(
            rulesFor(
                new PrivacySettings(List.of(), added.exclude(), added.hash(), Map.of(), null),
                true),
            rows.slices(),
            Set.of())
        .run(session, true, remarks);
  }

  /** For rows that count. An unchanged value that one leaves out is taken from its key's past. */
  Result counting(DecodedRows rows) {
    return protect(rows, true, 0);
  }

  /** For those that do not, and so have no past. */
  Result retracted(DecodedRows rows) {
    return protect(rows, false, 0);
  }

  /** For decoded rejects, whose inputs' ids have grown by {@code shift}. */
  Result rejects(DecodedRows rows, long shift) {
    return protect(rows, false, shift);
  }

  /** Fails if a row that counts cannot be judged. */
  void requireResolved(Result result) {
    for (Step step : result.steps()) {
      for (Rows open : step.unresolved()) {
        session.forEach(
            Sql.of(
                "SELECT input, row_no FROM %s ORDER BY ALL LIMIT 1",
                TaskRunner.of(session).gather("open", open, (task, some) -> some.limit(1))),
            row -> {
              throw VarveException.failed(
                  "Row %d of %s leaves out an unchanged value that 'where' or 'compute' needs, and"
                      + " %s does not hold it for that key. Change the expression, or retract that"
                      + " input.",
                  row.getLong(2),
                  requireNonNull(entries.get(row.getLong(1))).origin().path(),
                  log.table());
            });
      }
    }
  }

  private Result protect(DecodedRows rows, boolean counts, long shift) {
    Map<Long, Long> read = new HashMap<>(rows.rowsRead());
    List<Step> steps = new ArrayList<>();
    for (Slice whole : rows.slices()) {
      byPast(whole, shift)
          .forEach(
              (past, slice) -> {
                boolean fromSource = Protector.isFromSource(slice);
                Outstanding due =
                    fromSource
                        ? Outstanding.of(settings.privacy())
                        : mayAlterRows
                            ? difference.outstanding(slice, past)
                            : Outstanding.of(PrivacySettings.NONE);
                requirePossible(due, slice);
                Protector.Result result = apply(rulesFor(due.privacy(), fromSource), slice, counts);
                result
                    .rows()
                    .rowsRead()
                    .forEach((input, change) -> read.merge(input, change, Long::sum));
                Slice made = result.rows().slices().get(0);
                steps.add(
                    counts
                        ? new Step(slice, withEmpty(due.cleared(), made), due, result.unresolved())
                        : new Step(
                            slice,
                            withEmpty(due.cleared(), rejecting(result.unresolved(), made)),
                            due,
                            List.of()));
              });
    }
    List<Rows> malformed =
        rulesFor(settings.privacy(), true)
            .apply(
                session,
                rows.with(List.of(), rows.malformed(), Map.of()),
                any -> false,
                StoredValues.NONE)
            .rows()
            .malformed();
    // Without its row, a key cannot be given its new form.
    if (altersKey()) {
      malformed =
          malformed.stream()
              .map(
                  some ->
                      some.select(
                          SelectList.of("input", "row_no", "reason", "raw", "layout", "message")))
              .toList();
    }
    return new Result(rows.with(steps.stream().map(Step::made).toList(), malformed, read), steps);
  }

  /** A cleared column stays in the tables, for their readers. */
  private static Slice withEmpty(List<String> columns, Slice slice) {
    Slice wider = slice;
    for (String column : slice.form() == Slice.Form.REPLAYED ? columns : List.<String>of()) {
      wider = wider.withField(column, Scalar.UNKNOWN, Conversion.nullOf(Scalar.UNKNOWN));
    }
    return wider;
  }

  private static Slice rejecting(List<Rows> unresolved, Slice slice) {
    if (unresolved.isEmpty()) {
      return slice;
    }
    Rows open = Rows.union(unresolved);
    return slice.with(
        slice
            .rows()
            .map(
                (task, some) ->
                    some.replacing(
                        "withheld",
                        Sql.of(
                            "CASE WHEN (input, row_no) IN (SELECT (input, row_no) FROM %s) THEN 'it"
                                + " left out a value that the privacy settings need' ELSE withheld"
                                + " END",
                            open.relation(task)))));
  }

  /** Whether the key's values may be others afterwards. */
  boolean altersKey() {
    return difference.altersKey();
  }

  private Protector.Result apply(Protector rules, Slice slice, boolean counts) {
    DecodedRows one = DecodedRows.rows(List.of(slice), List.of(), Map.of());
    Protector.Result result = rules.apply(session, one, any -> true, StoredValues.NONE);
    return result.unresolved().isEmpty() || !counts
        ? result
        : rules.apply(
            session,
            one,
            any -> true,
            new StoredValueLookup(session, log, rules)
                .ofLogged(result.unresolved(), LoggedSlices.ROWS_IN_BATCH));
  }

  /** A declared type is that of the source's value, which a stored row may have lost. */
  private Protector rulesFor(PrivacySettings privacy, boolean fromSource) {
    return new Protector(
        privacy,
        fromSource
            ? settings
            : settings.withValuesOf(log.settings(), PrivacySettings.SETTINGS).asStored(),
        log.schema(),
        KeyedHash.of(session).orElse(null));
  }

  private void requirePossible(Outstanding due, Slice slice) {
    String advice = "Change the settings back. " + UnappliedSettings.startAgain(log.table());
    if (!due.unreadable().isEmpty()) {
      throw VarveException.failed(
          "The new 'where' reads '%s', which the old rows of %s do not hold as the source sent it,"
              + " so it cannot be applied to them. %s",
          due.unreadable().get(0), slice.where(), advice);
    }
    Stream.concat(due.cleared().stream(), due.uncomputable().stream())
        .filter(difference::isVital)
        .forEach(
            column -> {
              throw VarveException.failed(
                  "The settings now store '%s' in another form, which its old values cannot be"
                      + " given. It %s, so they cannot be cleared either. %s",
                  column,
                  settings.isKey(column) ? "is a part of the key" : "orders the changes",
                  advice);
            });
  }

  /** A slice in parts, each of inputs that the same earlier settings have acted on. */
  private Map<List<EarlierPrivacy>, Slice> byPast(Slice slice, long shift) {
    List<EarlierPrivacy> all = log.state().earlierPrivacy();
    if (all.isEmpty()) {
      return Map.of(all, slice);
    }
    Map<List<EarlierPrivacy>, Map<Input, List<Long>>> parts = new LinkedHashMap<>();
    for (Input input : slice.inputs().stream().distinct().toList()) {
      for (long id : LedgerEntry.ids(List.of(requireNonNull(entries.get(input.id() - shift))))) {
        long first = firstTaken.getOrDefault(id, id);
        parts
            .computeIfAbsent(
                all.stream().filter(past -> past.covers(first)).toList(),
                any -> new LinkedHashMap<>())
            .computeIfAbsent(input, any -> new ArrayList<>())
            .add(id + shift);
      }
    }
    // One entry may sum up inputs from both sides of a change.
    Sql input = Sql.of("input + row_no // %s", number(LoggedSlices.ROWS_IN_BATCH));
    Map<List<EarlierPrivacy>, Slice> slices = new LinkedHashMap<>();
    parts.forEach(
        (past, ids) -> {
          Slice some = slice.only(List.copyOf(ids.keySet()));
          InputIds own = InputIds.listed(ids.values().stream().flatMap(List::stream).toList());
          slices.put(
              past,
              parts.size() == 1 || slice.isLoad()
                  ? some
                  : some.with(some.rows().where(own.contains(input))));
        });
    return slices;
  }
}
