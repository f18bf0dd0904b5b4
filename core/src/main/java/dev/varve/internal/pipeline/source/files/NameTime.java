package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.util.DatedFolders;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/** The time in a file's name, such as DMS's {@code 20240612-103125108.csv}. */
final class NameTime {
  private static final String DATE =
      "((?:19|20)\\d\\d)[-_./]?(0[1-9]|1[0-2])[-_./]?(0[1-9]|[12]\\d|3[01])";
  private static final String CLOCK =
      "(?:[-_T"
          + " ./]?([01]\\d|2[0-3])(?:[-_:.]?([0-5]\\d)(?:[-_:.]?([0-5]\\d)(?:[-_.]?(\\d{3,6}))?)?))?";

  /** Letters may come before the date, but not the hexadecimal digits of an id. */
  private static final Pattern IN_NAME =
      Pattern.compile("(?<!\\d)(?<!\\d[a-f])" + DATE + CLOCK + "(Z)?(?![0-9a-f])");

  private static final Pattern FOLDER = Pattern.compile("(?:^|/|=)" + DATE + CLOCK + "(Z)?/");
  private static final Pattern ID =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|LOAD[0-9A-F]{8}");

  private NameTime() {}

  static @Nullable Long inName(String name, ZoneId zone) {
    return find(IN_NAME, ID.matcher(name).replaceAll("_"), zone);
  }

  /** Takes the path of a load's file below its table's folder. */
  static @Nullable Long ofLoad(String inTable, LoadName name, ZoneId zone) {
    Long named = inName(FilenameUtils.getName(name.isExport() ? name.lane() : inTable), zone);
    return named != null ? named : inFolders(inTable, zone);
  }

  /** Only folders that are nothing but a date count: {@code p20240101} is a partition. */
  private static @Nullable Long inFolders(String path, ZoneId zone) {
    // A number below the date may be a segment's, and one that is only a month a partition's.
    Long plain = find(FOLDER, path, zone);
    List<DatedFolders.Reading> readings =
        plain == null ? DatedFolders.of(path).readings() : List.of();
    return readings.size() == 1 && readings.get(0).hasDay()
        ? Long.valueOf(readings.get(0).micros(zone))
        : plain;
  }

  private static @Nullable Long find(Pattern pattern, String text, ZoneId zone) {
    Matcher found = pattern.matcher(text);
    if (!found.find()) {
      return null;
    }
    IntFunction<Integer> part =
        group -> found.group(group) == null ? 0 : Integer.parseInt(found.group(group));
    int nanos =
        Integer.parseInt((requireNonNullElse(found.group(7), "") + "000000000").substring(0, 9));
    try {
      LocalDateTime time =
          LocalDateTime.of(
              part.apply(1),
              part.apply(2),
              part.apply(3),
              part.apply(4),
              part.apply(5),
              part.apply(6),
              nanos);
      return Micros.of(time.atZone(found.group(8) == null ? zone : ZoneOffset.UTC).toInstant());
    } catch (DateTimeException notADate) {
      return null;
    }
  }
}
