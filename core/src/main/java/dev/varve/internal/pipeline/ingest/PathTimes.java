package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.util.DatedFolders;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.RepeatedHour;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.files.TakenFile;
import dev.varve.internal.state.ledger.Origin;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The times that the paths of a table's change files give to rows that have none of their own. */
public final class PathTimes {

  /** Zones differ by whole quarters of an hour. */
  private static final long QUARTER = Micros.of(Duration.ofMinutes(15));

  private static final long GREATEST_OFFSET = Micros.of(Duration.ofHours(26));

  private final TableName table;
  private final TableSettings settings;
  private final ZoneId zone;
  private final Map<String, List<DatedFolders.Reading>> byFolder = new HashMap<>();

  public PathTimes(TableName table, TableSettings settings) {
    this.table = table;
    this.settings = settings;
    this.zone = settings.capture().zone();
  }

  /** The time in a file's name. In the hour that repeats, its modification time shows the pass. */
  public @Nullable Long ofName(Origin file) {
    Long named = inName(file);
    return named == null ? null : Long.valueOf(passOfName(file).orElse(named));
  }

  /**
   * When a file was written whose name is on a clock behind that of its rows, as DMS's {@code
   * DatePartitionTimezone} can make it. A file that has been copied since has only its rows to show
   * the offset, and counts only if it is named for a time before them all. Any other need only be
   * named for a time before its last row, since it may begin with a backlog.
   */
  public OptionalLong writtenIfNamedBehind(Origin file, long earliest, long lastRow) {
    Long named = file.hasDmsChangeName() ? ofName(file) : null;
    if (named == null || lastRow - named > GREATEST_OFFSET) {
      return OptionalLong.empty();
    }
    boolean uncopied = file.modified() >= lastRow && file.modified() - named <= GREATEST_OFFSET;
    if (named >= (uncopied ? lastRow : earliest) - QUARTER) {
      return OptionalLong.empty();
    }
    long near = uncopied ? file.modified() : lastRow;
    return OptionalLong.of(named + Math.round((double) (near - named) / QUARTER) * QUARTER);
  }

  /** Whether a file's name has a time in the hour that repeats. */
  boolean isNamedIn(RepeatedHour hour, Origin file) {
    Long named = inName(file);
    return named != null && hour.meets(named, named);
  }

  /** Empty unless the file is named for the hour that repeats, and was written in either pass. */
  OptionalLong passOfName(Origin file) {
    Long named = inName(file);
    return named == null
        ? OptionalLong.empty()
        : RepeatedHour.between(named, named, zone).stream()
            .flatMapToLong(hour -> hour.near(named, file.modified()).stream())
            .findFirst();
  }

  /**
   * When a file was written, if that was in the hour that repeats or soon after. A later copy has
   * only its name to show that, which DMS gives in UTC unless told otherwise.
   */
  OptionalLong writtenAround(RepeatedHour hour, Origin file) {
    Long named =
        file.hasDmsChangeName() && !isNamedIn(hour, file)
            ? new TakenFile(file, file.fileName()).time(null, ZoneOffset.UTC)
            : null;
    return LongStream.of(file.modified(), requireNonNullElse(named, file.modified()))
        .filter(time -> time >= hour.start() && time < hour.end() + hour.length() / 2)
        .findFirst();
  }

  /** Null if its folders have no date, or have one that can be read in several ways. */
  public @Nullable Long ofFolders(Origin file) {
    List<DatedFolders.Reading> readings = readings(file);
    return readings.size() == 1 ? Long.valueOf(readings.get(0).micros(zone)) : null;
  }

  /** What to ask, if its folders have a date that can be read in several ways. */
  public Optional<String> question(Origin file) {
    List<DatedFolders.Reading> readings = readings(file);
    return readings.size() <= 1
        ? Optional.empty()
        : Optional.of(
            "its rows have no time, and the date of its folder is unclear. Set "
                + readings.stream()
                    .map(
                        reading ->
                            "time_format: '%s' if it is %s"
                                .formatted(reading.format(), reading.time().toLocalDate()))
                    .collect(joining(", or ")));
  }

  private @Nullable Long inName(Origin file) {
    return new TakenFile(file, file.fileName()).time(null, zone);
  }

  private List<DatedFolders.Reading> readings(Origin file) {
    if (!file.isFile()) {
      return List.of();
    }
    return byFolder.computeIfAbsent(
        file.path().substring(0, file.path().lastIndexOf('/') + 1),
        folder -> {
          String format = settings.capture().timeFormat();
          List<DatedFolders.Reading> all =
              DatedFolders.of(TakenFile.of(file, table, settings).inTable()).readings();
          List<DatedFolders.Reading> declared =
              all.stream().filter(reading -> format != null && reading.agreesWith(format)).toList();
          return declared.isEmpty() ? all : declared;
        });
  }
}
