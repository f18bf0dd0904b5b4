package dev.varve.internal.pipeline.fold;

import static java.util.Comparator.comparing;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.state.changelog.TableLog;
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

  private Placement() {}

  /** A table of (input, from_time, to_time, period, load_time, name_rank, path_rank). */
  static Sql of(Session session, TableLog log, List<LedgerEntry> inputs) {
    return session.once(inputs, () -> table(session, log, inputs));
  }

  private static Sql table(Session session, TableLog log, List<LedgerEntry> inputs) {
    List<LedgerEntry> ranked =
        inputs.stream()
            .sorted(
                comparing((LedgerEntry entry) -> entry.origin().fileName())
                    .thenComparing(entry -> entry.origin().path())
                    .thenComparingLong(LedgerEntry::id))
            .toList();
    List<Row> rows = new ArrayList<>();
    Map<String, Long> nameRanks = new HashMap<>();
    for (int i = 0; i < ranked.size(); i++) {
      LedgerEntry entry = ranked.get(i);
      long pathRank = i;
      long nameRank = nameRanks.computeIfAbsent(entry.origin().fileName(), name -> pathRank);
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
          LedgerEntry.ids(List.of(entry))
              .forEach(input -> rows.add(new Row(input, span, null, nameRank, pathRank)));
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
