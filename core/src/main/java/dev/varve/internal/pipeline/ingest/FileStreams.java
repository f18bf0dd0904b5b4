package dev.varve.internal.pipeline.ingest;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.DatedFolders;
import dev.varve.internal.base.util.RepeatedHour;
import dev.varve.internal.state.ledger.InputOrder;
import dev.varve.internal.state.ledger.Origin;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The order in which some change files of a {@link RepeatedHour} were written. A stream is a folder
 * with the dated folders below it.
 */
final class FileStreams {
  /** Leaves room for a file's rows below its rank. */
  private static final int ROW_BITS = 40;

  private final Map<Long, String> streams = new LinkedHashMap<>();
  private final Map<Long, Long> firstPlaces = new LinkedHashMap<>();
  private final Map<Long, Long> written = new LinkedHashMap<>();
  private final List<String> unsettled;

  /** Takes the files by their inputs' ids. */
  FileStreams(Map<Long, Origin> files, RepeatedHour hour, PathTimes paths) {
    Map<Origin, DatedFolders> folders = new HashMap<>();
    files.values().forEach(file -> folders.put(file, DatedFolders.of(file.path())));
    Function<Origin, DatedFolders> folder = file -> requireNonNull(folders.get(file));
    List<Origin> sorted = new ArrayList<>(folders.keySet());
    sorted.sort(
        comparing(
                (Origin file) ->
                    paths.ofName(file) == null
                        ? folder.apply(file).firstReading()
                        : LocalDateTime.MIN)
            .thenComparing(file -> InputOrder.sortable(file.fileName()))
            .thenComparingInt(Origin::revision)
            .thenComparing(Origin::path));

    // Names in local time step back too, so that those of the two passes sort among each other.
    List<Origin> repeating = sorted.stream().filter(file -> paths.isNamedIn(hour, file)).toList();
    if (!repeating.isEmpty()) {
      int first = sorted.indexOf(repeating.get(0));
      sorted.removeAll(Set.copyOf(repeating));
      sorted.addAll(
          first,
          repeating.stream()
              .sorted(
                  comparing(file -> paths.passOfName(file).orElse(hour.start()) >= hour.middle()))
              .toList());
    }
    this.unsettled =
        repeating.stream()
            .filter(file -> paths.passOfName(file).isEmpty())
            .map(Origin::path)
            .distinct()
            .toList();

    // The pieces of a file that has grown have one rank, and so does a file that was sent twice.
    Map<Object, Long> ranks = new HashMap<>();
    Map<Origin, Long> ranked = new HashMap<>();
    for (Origin file : sorted) {
      Object version = List.of(file.path(), file.revision());
      Object contents = List.of(folder.apply(file).others(), file.checksum());
      long rank = ranks.getOrDefault(version, ranks.getOrDefault(contents, (long) ranked.size()));
      ranks.putIfAbsent(version, rank);
      ranks.putIfAbsent(contents, rank);
      ranked.put(file, rank);
    }
    files.forEach(
        (input, file) -> {
          streams.put(input, "/" + folder.apply(file).others());
          firstPlaces.put(input, requireNonNull(ranked.get(file)) << ROW_BITS);
          paths.writtenAround(hour, file).ifPresent(time -> written.put(input, time));
        });
  }

  /** SQL for the stream of a row's {@code input}; NULL if that is none of the files. */
  Sql stream() {
    return Sql.of(
        "MAP([%s]::BIGINT[], [%s]::VARCHAR[])[input]",
        Sql.list(streams.keySet(), Sql::number), Sql.list(streams.values(), Sql::literal));
  }

  /** SQL for a row's place in it. */
  Sql place() {
    return Sql.of("%s + row_no", byInput(firstPlaces));
  }

  /** SQL for when a row's file was written; NULL unless that was around the hour. */
  Sql written() {
    return byInput(written);
  }

  /** SQL for the number that a row's {@code input} has; NULL if it has none. */
  static Sql byInput(Map<Long, Long> numbers) {
    return Sql.of(
        "MAP([%s]::BIGINT[], [%s]::BIGINT[])[input]",
        Sql.list(numbers.keySet(), Sql::number), Sql.list(numbers.values(), Sql::number));
  }

  /** The files that are named for the hour, and of which nothing shows the pass. */
  List<String> unsettled() {
    return unsettled;
  }
}
