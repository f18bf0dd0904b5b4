package dev.varve.database.capture;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LogPosition;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How far one table has come. Points in a log are texts that sort as the log does.
 *
 * @param log tells the log that it follows from any other
 * @param taken every change before this point is in the lake
 */
public record Bookmark(String log, String taken, Copied copied) {
  /**
   * The table's latest copy.
   *
   * @param time in microseconds. No change after the copy is dated before it
   * @param snapshot says which changes the copy holds, in the server's own terms
   * @param shape of the table, in the server's own terms
   */
  public record Copied(
      @JsonProperty("time") long time,
      @JsonProperty("snapshot") String snapshot,
      @JsonProperty("shape") String shape) {}

  /** Empty for a table that has never been copied. */
  public static Optional<Bookmark> of(List<LedgerEntry> entries) {
    LogPosition latest = null;
    for (LedgerEntry entry : entries) {
      LogPosition position = entry.origin().position();
      if (position != null && entry.retryOf() == null) {
        latest = position.after(latest);
      }
    }
    return latest == null || latest.copy() == null
        ? Optional.empty()
        : Optional.of(
            new Bookmark(
                latest.log(), latest.taken(), StoredJson.read(latest.copy(), Copied.class)));
  }

  /** The point from which the log must be read for some tables. */
  public static String earliest(Collection<Bookmark> tables) {
    return tables.stream().map(Bookmark::taken).min(Comparator.naturalOrder()).orElse("");
  }

  public static Set<TableName> where(Map<TableName, Bookmark> tables, Predicate<Bookmark> test) {
    return tables.entrySet().stream()
        .filter(table -> test.test(table.getValue()))
        .map(Map.Entry::getKey)
        .collect(toSet());
  }

  boolean isBefore(String point) {
    return taken.compareTo(point) < 0;
  }

  Bookmark at(String point, String shape) {
    return new Bookmark(log, point, new Copied(copied.time(), copied.snapshot(), shape));
  }

  /**
   * The bookmark as the ledger stores it, without the copy if the previous entry has the same one.
   */
  LogPosition position(@Nullable Bookmark previous) {
    boolean same = previous != null && previous.copied.equals(copied);
    return new LogPosition(log, taken, same ? null : StoredJson.write(copied));
  }
}
