package dev.varve.internal.pipeline.retention;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.RejectKeys;
import dev.varve.internal.state.expiries.KeptStates;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.SystemTable;
import dev.varve.internal.state.loads.Load;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds the rejects that are older than the horizon, and on which nothing that stays depends. */
final class ExpiredRejects {
  private final Session session;
  private final TableLog log;
  private final SystemTable table;
  private final long horizon;
  private final Instant rejectedBy;

  /** Those that were rejected after {@code rejectedBy} stay, so that someone can look at them. */
  ExpiredRejects(Session session, Catalog catalog, TableLog log, long horizon, Instant rejectedBy) {
    this.session = session;
    this.log = log;
    this.table = new Rejects(catalog).table();
    this.horizon = horizon;
    this.rejectedBy = rejectedBy;
  }

  /** A table of their (attempt, input, row); empty if there are none. */
  Optional<Sql> find(Supplier<KeptStates> states) {
    List<LedgerEntry> rejecting =
        log.taken().stream().filter(entry -> entry.contents().rejected() > 0).toList();
    if (rejecting.isEmpty()) {
      return Optional.empty();
    }
    Sql old =
        session.keep(
            "old_rejects",
            SqlTemplate.of(
                    """
                    SELECT attempt, input, "row", key, load_period, replaced FROM ${rejects} JOIN ${inputs} USING (input)
                    WHERE table_name = ${table} AND batch <= ${batch} AND epoch_us(rejected_at) <= ${rejectedBy}
                      AND coalesce(CASE WHEN load_period IS NULL THEN ${ownTime} END, input_time) < ${horizon}\
                    """)
                .with("rejects", table.relation())
                .with("inputs", inputs(rejecting))
                .with("table", literal(log.table().toString()))
                .with("batch", log.batch())
                .with("rejectedBy", Micros.of(rejectedBy))
                .with("ownTime", ownTime())
                .with("horizon", horizon)
                .sql());
    boolean keyed =
        !log.settings().key().isEmpty()
            && session.count(Sql.of("%s WHERE load_period IS NOT NULL AND key IS NOT NULL", old))
                > 0;
    Sql expired =
        session.keep(
            "expired_rejects",
            keyed
                ? ofKeyedLoads(old, states.get())
                : Sql.of(
                    "SELECT attempt, input, \"row\" FROM %s WHERE load_period IS NULL OR replaced",
                    old));
    return session.count(expired) == 0 ? Optional.empty() : Optional.of(expired);
  }

  void remove(Sql expired) {
    table.replace(
        session,
        Sql.of(
            """
            table_name = %s AND {'attempt': attempt, 'input': input, 'row': "row"} IN
              (SELECT {'attempt': attempt, 'input': input, 'row': "row"} FROM %s)\
            """,
            literal(log.table().toString()), expired),
        null);
  }

  /**
   * A load's reject stays while it keeps the load from deleting a version that stays, or is all
   * that is known of a row which was live at the horizon.
   */
  private Sql ofKeyedLoads(Sql old, KeptStates states) {
    Key key = log.key();
    SelectList parts = SelectList.of();
    for (int i = 0; i < key.aliases().size(); i++) {
      parts.with(key.aliases().get(i), valueOf(key.columns().get(i)));
    }
    Sql rejects = session.keep("keyed_rejects", Sql.of("SELECT *, %s FROM %s", parts, old));
    Relation events =
        new Events(log).of(log.entries()).relation(session, rows -> key.among(rows, rejects));
    return SqlTemplate.of(
            """
            SELECT attempt, input, "row"
            FROM (SELECT *, ${lostChanges} AS lost_changes FROM ${rejects}) reject
            LEFT JOIN (SELECT ${key}, min(period) AS first_period FROM ${events}
                       WHERE op <> 'K' AND t < ${horizon} GROUP BY ${key}) known ON ${sameKey}
            WHERE load_period IS NULL
               OR CASE WHEN first_period IS NULL THEN replaced OR lost_changes ELSE first_period >= load_period END\
            """)
        .with("lostChanges", states.include(log.schema(), ExpiredRejects::valueOf))
        .with("rejects", rejects)
        .with("key", key)
        .with("events", events)
        .with("horizon", horizon)
        .with("sameKey", key.equal("reject", "known"))
        .sql();
  }

  private static Sql valueOf(Column column) {
    return Conversion.fromText(RejectKeys.recorded(column), column.type());
  }

  /** The time that a rejected change gives itself, if that can be read. */
  private Sql ownTime() {
    CaptureSettings capture = log.settings().capture();
    List<Sql> times = new ArrayList<>();
    Stream.concat(
            Stream.ofNullable(capture.time()),
            Stream.of("ts_ms").filter(any -> log.state().events()))
        .forEach(
            name ->
                times.add(
                    Sql.of(
                        "list_transform([%s], lambda stamp: %s)[1]",
                        RejectKeys.written(new Column(name, Scalar.STRING, List.of(), List.of())),
                        capture.times().micros(Sql.of("stamp")))));
    times.add(Sql.of("epoch_us(message.published_at)"));
    return Sql.of("coalesce(%s)", Sql.list(times));
  }

  private Sql inputs(List<LedgerEntry> rejecting) {
    return session.keep(
        "rejecting",
        Sql.of("input BIGINT, input_time BIGINT, load_period INTEGER, replaced BOOLEAN"),
        rejecting,
        (out, entry) -> {
          Load load = log.timeline().loadOf(entry.id()).orElse(null);
          InputStats contents = entry.contents();
          out.append(entry.id());
          if (load == null) {
            out.append(contents.logged() > 0 ? contents.latest() : contents.time());
            out.appendNull().append(false);
          } else {
            out.append(load.time()).append(load.period()).append(isReplaced(load));
          }
        });
  }

  /** Whether a later load, from before the horizon, has stated all rows again. */
  private boolean isReplaced(Load load) {
    return log.timeline().loadsOf(requireNonNullElse(load.shard(), "")).stream()
        .anyMatch(later -> later.period() > load.period() && later.time() < horizon);
  }
}
