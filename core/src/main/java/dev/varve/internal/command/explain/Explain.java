package dev.varve.internal.command.explain;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.Explanation;
import dev.varve.Explanation.Reject;
import dev.varve.TableRun;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.merge.CatchUp;
import dev.varve.internal.pipeline.privacy.ComputedValues;
import dev.varve.internal.pipeline.privacy.PlainValues;
import dev.varve.internal.pipeline.workspace.OutputLag;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.KeyValue;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedHashes;
import dev.varve.internal.state.erasures.NamedField;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.runs.Runs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The explain command: lists one key's events, and what each did to its row. */
public final class Explain {
  private Explain() {}

  public static Explanation execute(
      Config config, String table, Map<String, @Nullable String> key) {
    return Workspace.read(config, (workspace, session) -> explain(workspace, session, table, key));
  }

  private static Explanation explain(
      Workspace workspace, Session session, String table, Map<String, @Nullable String> given) {
    Catalog catalog = workspace.catalog();
    List<String> caveats = new ArrayList<>();
    Map<String, TableRun> runs = Map.of();
    try {
      runs = Runs.latest(session, new Runs(catalog).table().relation());
    } catch (RuntimeException e) {
      caveats.add("Pending files and held loads are unknown. " + VarveException.describe(e));
    }
    TableName name = TableChoice.one(TableChoice.known(workspace, runs.keySet()), table);
    OutputTables tables = OutputTables.load(catalog, name);
    caveats.addAll(caveats(name, tables, runs.get(name.toString())));
    String spelt =
        given.entrySet().stream()
            .map(part -> part.getKey() + "=" + requireNonNullElse(part.getValue(), "NULL"))
            .collect(joining(" "));

    TableLog log = tables.changelog() == null ? null : tables.soundLog(session, catalog, name);
    if (log == null || !CatchUp.isPossible(log.schema(), log.settings())) {
      return new Explanation(name.toString(), spelt, List.of(), null, List.of(), 0, caveats);
    }
    KeyValue key = keyOf(session, catalog, log, given);
    if (log.state().erasures()) {
      erasureOf(session, catalog, log, key).ifPresent(caveats::add);
    }
    Horizon.Removal removal = log.state().removal();
    if (removal != null) {
      caveats.add(
          "By keep_history, the versions that ended before %s are gone, with their changes."
              .formatted(Words.time(Micros.toInstant(removal.before()))));
    }
    KeyEvents events = new KeyEvents(session, log, key);
    KeyEvents.Life life = events.read();
    if (life.leftOut() > 0) {
      caveats.add(
          "The key's first %s are left out, for lack of memory. Give more with --memory to see them."
              .formatted(Words.count(life.leftOut(), "event")));
    }
    Sql rejects = log.standingRejects(catalog);
    return new Explanation(
        name.toString(),
        spelt,
        ConfirmingLoads.summedUp(
            EventVerdicts.judge(
                life.events(),
                Stream.concat(life.confirmations().stream(), events.notApplied().stream()).toList(),
                log)),
        life.row(),
        rejectsOf(session, log, rejects, key),
        session.count(Sql.of("%s WHERE key IS NULL", rejects)),
        caveats);
  }

  /** A hashed or computed key is given as the source has it, or as the table does. */
  private static KeyValue keyOf(
      Session session, Catalog catalog, TableLog log, Map<String, @Nullable String> given) {
    List<Map<String, @Nullable String>> computed =
        new ComputedValues(session, catalog, log).of(List.of(given));
    if (log.settings().key().stream()
        .noneMatch(part -> new NamedField(part, log.schema(), log.settings()).isHashed())) {
      return KeyValue.of(session, log, computed.get(0));
    }
    KeyValue asGiven = KeyValue.of(session, log, given);
    if (session.count(
            asGiven.narrow(
                log.changelog()
                    .unfiltered()
                    .rows(InputIds.of(log.taken()), log.key().aliases(), List.of())))
        > 0) {
      return asGiven;
    }
    return KeyValue.of(session, log, PlainValues.stored(session, log, computed).get(0));
  }

  private static Optional<String> erasureOf(
      Session session, Catalog catalog, TableLog log, KeyValue key) {
    Relation row = key.relation().select(log.schema().nullsBut(log.key().aliases()));
    try {
      Sql erased = new ErasedHashes(session, catalog).of(log.table(), log.state()).inRow();
      return Optional.of("This key has been erased, and input for it is dropped.")
          .filter(caveat -> session.count(row.where(erased)) > 0);
    } catch (VarveException wrongHashKey) {
      return Optional.of(
          "Whether this key has been erased is unknown. " + wrongHashKey.getMessage());
    }
  }

  private static List<String> caveats(
      TableName name, OutputTables tables, @Nullable TableRun last) {
    List<String> caveats = new ArrayList<>(last == null ? List.of() : last.problems());
    tables.doubt().ifPresent(caveats::add);
    OutputLag.of(name, tables).forEach(lag -> lag.caveat().ifPresent(caveats::add));
    return caveats;
  }

  private static List<Reject> rejectsOf(
      Session session, TableLog log, Sql rejects, KeyValue wanted) {
    Key key = log.key();
    List<Sql> parts = new ArrayList<>();
    for (Column column : key.columns()) {
      Sql text =
          Sql.of(
              "list_filter(map_entries(key), lambda part: lower(part.key) IN (%s))[1].value",
              Sql.list(column.allNames(), name -> Sql.of("lower(%s)", literal(name))));
      parts.add(
          Sql.of(
              "%s AS %s",
              Conversion.fromText(text, column.type()), key.aliases().get(parts.size())));
    }
    return session.list(
        SqlTemplate.of(
                """
                SELECT coalesce(message.topic || ' partition ' || message.partition || ' offset ' || message['offset'],
                                file || ' row ' || "row"),
                       batch, reason, raw
                FROM (SELECT *, ${key} FROM ${rejects} WHERE key IS NOT NULL)
                WHERE ${isWanted} ORDER BY input, "row"\
                """)
            .with("key", Sql.list(parts))
            .with("rejects", rejects)
            .with("isWanted", wanted.condition()),
        row -> new Reject(row.getString(1), row.getLong(2), row.getString(3), row.getString(4)));
  }
}
