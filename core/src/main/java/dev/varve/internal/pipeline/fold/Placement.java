package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputOrder;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where on the timeline each input's rows lie, and how inputs rank when all else is equal. */
final class Placement {
  private record Row(
      long input, LoadTimeline.Span span, @Nullable Load load, long nameRank, long pathRank) {}

  /** The {@code name_rank} of all imports. At one instant the source has the last word. */
  static final long IMPORT_RANK = -1;

  /** Neighbouring inputs share a bucket, so that a join by equality finds the range of each. */
  private static final long BUCKET_INPUTS = 1024;

  /** Has (input, from_time, to_time, period, load_time, name_rank, path_rank), by an entry's id. */
  private final Sql entries;

  /** Has (first_input, last_input) of the entries that sum up several; null if none does. */
  private final @Nullable Sql summaries;

  private Placement(Sql entries, @Nullable Sql summaries) {
    this.entries = entries;
    this.summaries = summaries;
  }

  static Placement of(Session session, TableLog log, List<LedgerEntry> inputs) {
    return session.once(
        inputs, () -> new Placement(table(session, log, inputs), summaries(session, inputs)));
  }

  /** What follows FROM: changelog rows, each with every placement of its input. */
  Sql joinedTo(Relation rows) {
    if (summaries == null) {
      return Sql.of("%s JOIN %s ON _input = input", rows, entries);
    }
    return SqlTemplate.of(
            """
            ${rows}
            LEFT JOIN (SELECT *, unnest(generate_series(first_input // ${size}, last_input // ${size})) AS bucket
                       FROM ${summaries})
              ON _input // ${size} = bucket AND _input >= first_input AND _input <= last_input
            JOIN ${entries} ON coalesce(first_input, _input) = input\
            """)
        .with("rows", rows)
        .with("size", BUCKET_INPUTS)
        .with("summaries", summaries)
        .with("entries", entries)
        .sql();
  }

  private static @Nullable Sql summaries(Session session, List<LedgerEntry> inputs) {
    List<LedgerEntry> several = inputs.stream().filter(one -> one.lastId() > one.id()).toList();
    return several.isEmpty()
        ? null
        : session.keep(
            "summaries",
            Sql.of("first_input BIGINT, last_input BIGINT"),
            several,
            (out, entry) -> out.append(entry.id()).append(entry.lastId()));
  }

  private static Sql table(Session session, TableLog log, List<LedgerEntry> inputs) {
    List<InputOrder.Placed> ranked = InputOrder.sorted(inputs);
    List<Row> rows = new ArrayList<>();
    Map<InputOrder.Place, Long> nameRanks = new HashMap<>();
    for (int i = 0; i < ranked.size(); i++) {
      LedgerEntry entry = ranked.get(i).entry();
      long pathRank = i;
      long nameRank =
          entry.origin().isImport()
              ? IMPORT_RANK
              : nameRanks.computeIfAbsent(ranked.get(i).place(), place -> pathRank);
      Load load = log.timeline().loadOf(entry.id()).orElse(null);
      if (load != null) {
        rows.add(
            new Row(
                entry.id(),
                new LoadTimeline.Span(Long.MIN_VALUE, Long.MAX_VALUE, load.period()),
                load,
                nameRank,
                pathRank));
      } else if (entry.load() == null) {
        for (LoadTimeline.Span span :
            log.timeline().spans(entry.contents(), log.settings().loads().overlap())) {
          rows.add(new Row(entry.id(), span, null, nameRank, pathRank));
        }
      }
    }
    return session.keep(
        "placement",
        Sql.of(
            "input BIGINT, from_time BIGINT, to_time BIGINT, period INTEGER, name_rank BIGINT,"
                + " path_rank BIGINT, load_time BIGINT"),
        rows,
        (out, row) -> {
          out.append(row.input())
              .append(row.span().from())
              .append(row.span().to())
              .append(row.span().period());
          out.append(row.nameRank()).append(row.pathRank());
          if (row.load() == null) {
            out.appendNull();
          } else {
            out.append(row.load().time());
          }
        });
  }
}
