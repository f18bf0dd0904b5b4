package dev.varve.internal.pipeline.source.files.csv;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.Operations;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Counts the records of a file without a header by their width and their first field. */
final class CsvSurvey {
  /** What a first field holds. */
  private enum First {
    EMPTY,
    INSERT_FLAG,
    OTHER_OPERATION,
    DATA
  }

  private record Kind(int width, First first) {}

  private final Map<Kind, long[]> counts = new HashMap<>();

  /** The count of the latest record's kind, which the next nearly always shares. */
  private long[] latestCount = new long[1];

  private int latestWidth;
  private First latestFirst = First.EMPTY;
  private byte[] latestWord = new byte[0];
  private First latestWordHolds = First.EMPTY;

  void add(CsvRow row) {
    First first = firstOf(row);
    if (row.width() != latestWidth || first != latestFirst) {
      latestWidth = row.width();
      latestFirst = first;
      latestCount = countOf(new Kind(latestWidth, first));
    }
    latestCount[0]++;
  }

  void addAll(CsvSurvey other) {
    other.counts.forEach((kind, count) -> countOf(kind)[0] += count[0]);
  }

  long rows() {
    return count(first -> true);
  }

  /** The rows that begin with a word for an operation. */
  long flags() {
    return count(first -> first == First.INSERT_FLAG || first == First.OTHER_OPERATION);
  }

  long inserts() {
    return count(first -> first == First.INSERT_FLAG);
  }

  long empties() {
    return count(first -> first == First.EMPTY);
  }

  /** The number of rows of each width. */
  NavigableMap<Integer, Long> widths() {
    NavigableMap<Integer, Long> widths = new TreeMap<>();
    counts.forEach((kind, count) -> widths.merge(kind.width, count[0], Long::sum));
    return widths;
  }

  int commonestWidth() {
    return widths().descendingMap().entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .orElseThrow()
        .getKey();
  }

  private First firstOf(CsvRow row) {
    if (row.isEmpty(0)) {
      return First.EMPTY;
    }
    byte initial = row.bytes()[row.start(0)];
    if (initial >= '0' && initial <= '9') {
      return First.DATA;
    }
    if (!row.equalsText(0, latestWord)) {
      String word = row.field(0);
      latestWord = Arrays.copyOfRange(row.bytes(), row.start(0), row.end(0));
      latestWordHolds =
          Names.same(word, "I")
              ? First.INSERT_FLAG
              : Operations.of(word).isPresent() ? First.OTHER_OPERATION : First.DATA;
    }
    return latestWordHolds;
  }

  private long[] countOf(Kind kind) {
    return counts.computeIfAbsent(kind, any -> new long[1]);
  }

  private long count(Predicate<First> test) {
    return counts.entrySet().stream()
        .filter(entry -> test.test(entry.getKey().first))
        .mapToLong(entry -> entry.getValue()[0])
        .sum();
  }
}
