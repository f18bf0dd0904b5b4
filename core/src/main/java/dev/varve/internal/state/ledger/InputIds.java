package dev.varve.internal.state.ledger;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Comparator.comparingLong;

import dev.varve.internal.base.sql.Sql;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A set of values of {@code _input}. A stream has one for every batch that it ever had, so they are
 * held as ranges.
 *
 * @param ranges ascending, with gaps between them
 */
public record InputIds(List<Range> ranges) implements Serializable {
  public static final InputIds NONE = new InputIds(List.of());

  public static final InputIds ALL = new InputIds(List.of(new Range(1, Long.MAX_VALUE - 1)));

  /** Shorter ranges are listed in SQL, since DuckDB looks a long list up by hash. */
  private static final int LEAST_COMPARED = 16;

  /** Both ends belong to it. */
  public record Range(long first, long last) implements Serializable {}

  /** All that some entries cover. */
  public static InputIds of(Collection<LedgerEntry> entries) {
    return joined(entries.stream().map(entry -> new Range(entry.id(), entry.lastId())));
  }

  public static InputIds listed(Collection<Long> ids) {
    return joined(ids.stream().map(id -> new Range(id, id)));
  }

  public InputIds plus(Collection<Long> more) {
    return joined(Stream.concat(ranges.stream(), listed(more).ranges.stream()));
  }

  public boolean isEmpty() {
    return ranges.isEmpty();
  }

  /** For a set that is not empty, as is {@link #last}. */
  public long first() {
    return ranges.get(0).first();
  }

  public long last() {
    return ranges.get(ranges.size() - 1).last();
  }

  public boolean contains(long input) {
    return ranges.stream().anyMatch(range -> range.first() <= input && input <= range.last());
  }

  /** The condition that a number is one of these. */
  public Sql contains(Sql input) {
    List<Sql> conditions = new ArrayList<>();
    List<Long> listed = new ArrayList<>();
    for (Range range : ranges) {
      if (ranges.size() > 1 && range.last() - range.first() + 1 < LEAST_COMPARED) {
        LongStream.rangeClosed(range.first(), range.last()).forEach(listed::add);
      } else {
        conditions.add(
            Sql.of("%s BETWEEN %s AND %s", input, number(range.first()), number(range.last())));
      }
    }
    if (!listed.isEmpty()) {
      conditions.add(Sql.in(input, listed));
    }
    return Sql.any(conditions, condition -> condition);
  }

  static InputIds joined(Stream<Range> all) {
    List<Range> ranges = new ArrayList<>();
    for (Range next : all.sorted(comparingLong(Range::first)).toList()) {
      int end = ranges.size() - 1;
      if (end >= 0 && next.first() <= ranges.get(end).last() + 1) {
        Range previous = ranges.get(end);
        ranges.set(end, new Range(previous.first(), Math.max(previous.last(), next.last())));
      } else {
        ranges.add(next);
      }
    }
    return new InputIds(List.copyOf(ranges));
  }
}
