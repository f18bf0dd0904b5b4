package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.StampLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The logged changes that count although they are past the {@link StampLimit}. Release 0.1.0 took
 * such changes. The ledger's times are only bounds, so the inputs that it suspects are read.
 */
public final class FutureChanges {
  /**
   * What one input holds.
   *
   * @param time of the earliest of those rows, which {@code row} and {@code message} locate
   * @param message as {@code topic:partition:offset}; null unless it came from Kafka
   */
  public record Found(
      LedgerEntry entry, long rows, long time, long row, @Nullable String message, long batch) {}

  private final List<LedgerEntry> entries;
  private final List<Found> found = new ArrayList<>();
  private final Map<Long, Long> latestAllowed = new HashMap<>();

  /** Takes the entries that count, and a changelog that shows only the rows that do. */
  public FutureChanges(
      Session session, Changelog changelog, List<LedgerEntry> entries, StampLimit limit) {
    this.entries = entries;
    TreeMap<Long, LedgerEntry> suspects = new TreeMap<>();
    entries.stream()
        .filter(entry -> isSuspect(entry, limit))
        .forEach(entry -> suspects.put(entry.id(), entry));
    if (suspects.isEmpty()) {
      return;
    }
    session.forEach(
        SqlTemplate.of(
                """
                SELECT _input, max(t) FILTER (NOT ahead), count_if(ahead)::BIGINT, min(t) FILTER (ahead),
                       arg_min(_row, (t, _row)) FILTER (ahead),
                       arg_min(_topic || ':' || _topic_partition || ':' || _offset, (t, _row)) FILTER (ahead),
                       min(_batch)
                FROM (SELECT *, epoch_us(_changed_at) AS t, ${ahead} AS ahead FROM ${rows})
                GROUP BY _input ORDER BY _input\
                """)
            .with("ahead", limit.isExceededBy(Sql.of("t")))
            .with(
                "rows",
                changelog.rows(
                    InputIds.of(List.copyOf(suspects.values())),
                    List.of(),
                    List.of(
                        AddedColumn.INPUT,
                        AddedColumn.ROW,
                        AddedColumn.BATCH,
                        AddedColumn.CHANGED_AT,
                        AddedColumn.TOPIC,
                        AddedColumn.TOPIC_PARTITION,
                        AddedColumn.OFFSET))),
        row -> {
          LedgerEntry entry = requireNonNull(suspects.floorEntry(row.getLong(1))).getValue();
          if (row.getObject(2) != null) {
            latestAllowed.merge(entry.id(), row.getLong(2), Math::max);
          }
          if (row.getLong(3) > 0) {
            found.add(
                new Found(
                    entry,
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getString(6),
                    row.getLong(7)));
          }
        });
  }

  /** Whether an input may hold any. */
  public static boolean isSuspect(LedgerEntry entry, StampLimit limit) {
    return entry.contents().logged() > 0 && limit.isExceededBy(entry.contents().latest());
  }

  public List<Found> found() {
    return found;
  }

  /** The entries, each with the latest time among its other rows, where it has any. */
  public List<LedgerEntry> ignoringThem() {
    return entries.stream()
        .map(
            entry -> {
              Long latest = latestAllowed.get(entry.id());
              return latest == null ? entry : entry.with(entry.contents().withLatest(latest));
            })
        .toList();
  }
}
