package dev.varve.internal.command.explain;

import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.Explanation.Change;
import dev.varve.Explanation.Fate;
import dev.varve.Explanation.Step;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.command.explain.KeyEvent.Receipt;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.LargeValues;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.KeyValue;
import dev.varve.internal.state.changelog.ReceivedRows;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Folds one key, and traces each of its events back to the changelog. */
final class KeyEvents {
  /** A changelog row's place in its source, for people. */
  private static final Sql ORIGIN =
      Sql.of(
          "coalesce(_topic || ' partition ' || _topic_partition || ' offset ' || _offset," + " %s)",
          RepeatedRows.PLACE_IN_FILE);

  /** About what an event takes on the heap, and what each of its columns adds. */
  private static final int EVENT_BYTES = 700;

  private static final int COLUMN_BYTES = 32;

  /**
   * The events in order, and the row that they leave; null if they leave none.
   *
   * @param confirmations the steps of loads that repeat a row, and are not among the events
   * @param leftOut the number of earlier events for which there is no memory
   */
  record Life(
      List<KeyEvent> events,
      List<Step> confirmations,
      @Nullable Map<String, @Nullable String> row,
      long leftOut) {}

  private final Session session;
  private final TableLog log;
  private final KeyValue wanted;

  /**
   * The values, or references, of the latest state read so far; empty while the key is not live.
   */
  private final Map<String, @Nullable String> held = new LinkedHashMap<>();

  /** For each column that holds references, the text that each stands for. */
  private final Map<Sql, Map<String, String>> largeTexts = new HashMap<>();

  KeyEvents(Session session, TableLog log, KeyValue wanted) {
    this.session = session;
    this.log = log;
    this.wanted = wanted;
  }

  Life read() {
    Relation events =
        session.keep(
            "events",
            new Events(log)
                .of(log.entries())
                .relation(session, LinkedKeys.around(session, log, wanted)));
    Fold fold = Fold.withEveryTruncate(session, log, events);
    Relation states = session.keep("states", fold.states());
    Relation filled = session.keep("filled", wanted.narrow(fold.filled()));
    long all = session.count(filled);
    keepLatest(filled, wanted.narrow(states), all);
    readLargeValues(fold.largeValues(), filled);
    Sql logged = logged(filled);
    Sql sql =
        SqlTemplate.of(
                """
                SELECT t, op, period, input, row_no, n IN (SELECT n FROM ${states}) AS opens_state,
                       md5(to_json([op, period::VARCHAR, _changed_at::VARCHAR, _sequence, ${texts}])) AS content,
                       _op, _sequence, origin, _batch, CASE WHEN op = 'D' THEN new_key ELSE old_key END AS other_key,
                       to_json([${texts}]) AS texts
                FROM ${filled}
                LEFT JOIN ${logged} USING (input, row_no)
                LEFT JOIN ${oldKeys} USING (input, row_no)
                ORDER BY n\
                """)
            .with("states", wanted.narrow(states))
            .with("texts", texts(fold.largeValues()))
            .with("filled", filled)
            .with("logged", logged)
            .with("oldKeys", oldKeys(logged))
            .sql();
    held.clear();
    List<KeyEvent> life = session.list(sql, this::event);
    holdWholeValues(fold.largeValues(), wanted.narrow(states));
    List<Step> confirmations =
        ConfirmingLoads.withoutEvents(session, log, wanted.narrow(events)).stream()
            .filter(step -> Micros.of(step.time()) >= life.get(0).time())
            .toList();
    return new Life(life, confirmations, held.isEmpty() ? null : held, all - life.size());
  }

  /**
   * Drops the earliest events if the heap cannot hold them all. The last of those that opened a
   * state stays, since the later ones' changes are told against it.
   */
  private void keepLatest(Relation filled, Relation states, long all) {
    long eventBytes = EVENT_BYTES + (long) COLUMN_BYTES * log.schema().columns().size();
    long kept = session.databaseMemory() / 4 / eventBytes;
    if (kept < all) {
      Sql first =
          Sql.number(
              session.number(
                  Sql.of(
                      "SELECT n FROM %s ORDER BY n LIMIT 1 OFFSET %s",
                      filled, Sql.number(all - kept))));
      session.execute(
          Sql.of(
              "DELETE FROM %1$s WHERE n < %2$s AND n IS DISTINCT FROM (SELECT max(n) FROM %3$s"
                  + " WHERE n < %2$s)",
              filled, first, states));
    }
  }

  /** Puts the values of the key's live row in place of their references. */
  private void holdWholeValues(LargeValues large, Relation states) {
    if (large.isEmpty()) {
      return;
    }
    Relation live = large.resolved(states.where(Sql.of("next_period IS NULL AND op = 'U'")));
    List<Column> columns = log.schema().columns();
    session.forEach(
        Sql.of("SELECT %s FROM %s", texts(LargeValues.none(session, live)), live),
        row -> {
          for (int i = 0; i < columns.size(); i++) {
            held.put(columns.get(i).name(), row.getString(i + 1));
          }
        });
  }

  /** The key's rows that the fold never sees: retracted, or in files that belong to no load. */
  List<Step> notApplied() {
    List<LedgerEntry> unplaced =
        log.entries().stream()
            .filter(entry -> entry.load() != null && log.timeline().loadOf(entry.id()).isEmpty())
            .toList();
    List<InputPart> retracted =
        log.retractions().undoable().stream().filter(part -> !part.onlyRejects()).toList();
    List<Step> steps = new ArrayList<>(steps(log, unplaced, Fate.SET_ASIDE));
    if (!retracted.isEmpty()) {
      TableLog lost = log.retracted().within(retracted);
      steps.addAll(steps(lost, lost.entries(), Fate.RETRACTED));
    }
    return steps;
  }

  private List<Step> steps(TableLog from, List<LedgerEntry> inputs, Fate fate) {
    return session.list(
        SqlTemplate.of(
                """
                SELECT epoch_us(_changed_at) AS t, _op, _sequence, ${origin} AS origin, _batch, _input AS input,
                       _row AS row_no, NULL::VARCHAR AS other_key
                FROM ${rows} ORDER BY _input, _row\
                """)
            .with("origin", ORIGIN)
            .with(
                "rows",
                ReceivedRows.of(from)
                    .scan(inputs, log.schema().aliases(), Changelog.ADDED)
                    .relation(session, wanted::narrow)),
        row ->
            new KeyEvent(row.getLong("t"), "U", false, "", List.of(), receipt(row))
                .step(fate, false));
  }

  /** Looks rows up by number: statistics spare most of a file then, which a hashed key cannot. */
  private Sql logged(Relation filled) {
    Function<Sql, List<Long>> distinct =
        column ->
            session.list(
                Sql.of("SELECT DISTINCT %1$s FROM %2$s WHERE %1$s IS NOT NULL", column, filled),
                row -> row.getLong(1));
    return session.keep(
        "logged",
        SqlTemplate.of(
                """
                SELECT _input AS input, _row AS row_no, _op, _changed_at, _sequence, ${origin} AS origin, _batch,
                       _before IS NOT NULL AS names_old_values,
                       CASE WHEN (${isWanted}) IS NOT TRUE THEN ${key} END AS new_key
                FROM (FROM ${rows} WHERE ${numbers})
                SEMI JOIN ${filled} ON _input = input AND _row = row_no\
                """)
            .with("origin", ORIGIN)
            .with("isWanted", wanted.condition())
            .with("key", log.key().describe())
            .with("rows", log.changelog().rows(InputIds.listed(distinct.apply(Sql.of("input")))))
            .with("numbers", Sql.in(Sql.of("_row"), distinct.apply(Sql.of("row_no"))))
            .with("filled", filled));
  }

  /** (input, row_no, old_key) of the rows that gave this key to a row which had another. */
  private Sql oldKeys(Sql logged) {
    SortedSet<Long> naming =
        new TreeSet<>(
            session.list(
                Sql.of("SELECT input FROM %s WHERE names_old_values", logged),
                row -> row.getLong(1)));
    List<LedgerEntry> inputs =
        log.entries().stream()
            .filter(
                entry ->
                    entry.contents().has(InputStats.Trait.BEFORE_IMAGES)
                        && !naming.subSet(entry.id(), entry.lastId() + 1).isEmpty())
            .toList();
    return SqlTemplate.of(
            """
            (SELECT input, row_no, ${key} AS old_key FROM ${events} SEMI JOIN ${logged} USING (input, row_no)
             WHERE op = 'D' AND (${isWanted}) IS NOT TRUE)\
            """)
        .with("key", log.key().describe())
        .with("events", new Events(log).of(inputs).relation(session))
        .with("logged", logged)
        .with("isWanted", wanted.condition())
        .sql();
  }

  private void readLargeValues(LargeValues large, Relation filled) {
    for (Sql alias : log.values().stream().filter(large::has).toList()) {
      List<String> references =
          session.list(
              Sql.of(
                  "SELECT DISTINCT %1$s::VARCHAR FROM %2$s WHERE %1$s IS NOT NULL", alias, filled),
              row -> row.getString(1));
      largeTexts.put(alias, large.texts(alias, references, List.of()));
    }
  }

  private Sql texts(LargeValues large) {
    List<Column> columns = log.schema().columns();
    return Sql.list(
        IntStream.range(0, columns.size())
            .mapToObj(i -> large.toText(Schema.alias(i), Schema.alias(i), columns.get(i).type()))
            .toList());
  }

  private KeyEvent event(ResultSet row) throws SQLException {
    String op = row.getString("op");
    boolean opensState = row.getBoolean("opens_state");
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    List<Change> changes = new ArrayList<>();
    if (op.equals("U")) {
      JsonNode texts = Json.read(row.getString("texts"), JsonNode.class);
      for (int i = 0; i < texts.size(); i++) {
        String column = log.schema().columns().get(i).name();
        String value = texts.get(i).textValue();
        values.put(column, value);
        if (!log.key().aliases().contains(Schema.alias(i))
            && !Objects.equals(held.get(column), value)) {
          changes.add(new Change(column, shown(i, held.get(column)), shown(i, value)));
        }
      }
    }
    if (opensState) {
      held.clear();
      held.putAll(values);
    }
    boolean byLoad = op.equals("I") || (op.equals("T") && row.getString("_op") == null);
    Receipt receipt = byLoad ? imputedBy(row.getInt("period")) : receipt(row);
    if (row.getLong("row_no") >= RepeatedRows.UNNUMBERED) {
      receipt = ConfirmingLoads.receipt(log.timeline().loads().get(row.getInt("period") - 1));
    }
    return new KeyEvent(
        row.getLong("t"), op, opensState, row.getString("content"), changes, receipt);
  }

  private @Nullable String shown(int column, @Nullable String cell) {
    Map<String, String> byReference = largeTexts.get(Schema.alias(column));
    return byReference == null ? cell : byReference.get(cell);
  }

  private Receipt imputedBy(int period) {
    Load load = log.timeline().loads().get(period - 1);
    LedgerEntry first = Collections.min(load.parts(), comparingLong(LedgerEntry::id));
    return new Receipt(
        load.isTruncate() ? "truncate" : "imputed",
        null,
        load.toString(),
        first.batch(),
        first.id(),
        0,
        null);
  }

  private static Receipt receipt(ResultSet row) throws SQLException {
    return new Receipt(
        row.getString("_op"),
        row.getString("_sequence"),
        row.getString("origin"),
        row.getLong("_batch"),
        row.getLong("input"),
        row.getLong("row_no"),
        row.getString("other_key"));
  }
}
