package dev.varve.internal.base.util;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The date that a path's folders spell, such as {@code dt=2024-03-01/}, {@code 2024/03/01/10/} or
 * {@code year=2024/month=3/day=1/}. Only folders that are nothing but a date count: {@code
 * p20240101} is a partition.
 *
 * @param readings none if the folders are not dated, and several if they can be read in several
 *     ways
 * @param others the folders that are no part of a date, each with its slash
 */
public record DatedFolders(List<Reading> readings, String others) {
  /** Hive's keys for the parts of a time, from the largest. */
  private static final List<String> PARTS = List.of("year", "month", "day", "hour", "minute");

  private static final Pattern NUMBERS = Pattern.compile("\\d[-\\d_T:. ]*Z?");
  private static final int SHORTEST_DATE = "2024-03".length();
  private static final String YEAR = "(?<year>(?:19|20)\\d\\d)";
  private static final String MONTH = "(?<month>0[1-9]|1[0-2])";
  private static final String DAY = "(?<day>[0-3]\\d)";
  private static final String GAP = "[-_./]?";
  private static final String CLOCK =
      "(?:[-_T ./]?(?<hour>[01]\\d|2[0-3])(?:[-_:./]?(?<minute>[0-5]\\d)"
          + "(?:[-_:.]?(?<second>[0-5]\\d)(?:\\.?\\d{1,9})?)?)?)?(?<utc>Z)?";

  /** The orders in which a date is written. DMS has all but the month, day and year. */
  private enum Layout {
    YEAR_FIRST("%Y/%m/%d", YEAR + GAP + MONTH + GAP + DAY + CLOCK + "/.*"),
    DAY_FIRST("%d/%m/%Y", DAY + GAP + MONTH + GAP + YEAR + CLOCK + "/.*"),
    MONTH_FIRST("%m/%d/%Y", MONTH + GAP + DAY + GAP + YEAR + CLOCK + "/.*"),
    YEAR_BETWEEN("%m/%Y/%d", MONTH + GAP + YEAR + GAP + DAY + "/"),
    NO_DAY("%Y/%m", YEAR + GAP + MONTH + "/");

    private final String format;
    private final String pattern;
    private final Pattern compiled;

    Layout(String format, String pattern) {
      this.format = format;
      this.pattern = pattern;
      this.compiled = Pattern.compile(pattern);
    }

    Optional<Reading> read(String text) {
      Matcher found = compiled.matcher(text);
      if (!found.matches()) {
        return Optional.empty();
      }
      Function<String, Optional<String>> group =
          name ->
              Optional.of(name).filter(own -> pattern.contains("<" + own + ">")).map(found::group);
      Function<String, Optional<Integer>> number = name -> group.apply(name).map(Integer::valueOf);
      try {
        return Optional.of(
            new Reading(
                LocalDateTime.of(
                    number.apply("year").orElseThrow(),
                    number.apply("month").orElseThrow(),
                    number.apply("day").orElse(1),
                    number.apply("hour").orElse(0),
                    number.apply("minute").orElse(0),
                    number.apply("second").orElse(0)),
                group.apply("utc").isPresent(),
                format));
      } catch (DateTimeException notADate) {
        return Optional.empty();
      }
    }
  }

  /**
   * One way to read the folders, and a {@code time_format} that has the date's parts in its order.
   */
  public record Reading(LocalDateTime time, boolean utc, String format) {
    public long micros(ZoneId zone) {
      return Micros.of(time.atZone(utc ? ZoneOffset.UTC : zone).toInstant());
    }

    public boolean hasDay() {
      return format.contains("%d");
    }

    public boolean agreesWith(String timeFormat) {
      return order(format).equals(order(timeFormat));
    }

    private static List<String> order(String format) {
      return Pattern.compile("%-?([Ymd])")
          .matcher(format)
          .results()
          .map(part -> part.group(1))
          .toList();
    }
  }

  /** Takes a path with forward slashes. What follows the last one is left aside. */
  public static DatedFolders of(String path) {
    List<String> numbers = new ArrayList<>();
    Map<Integer, String> parts = new TreeMap<>();
    StringBuilder others = new StringBuilder();
    for (String folder : path.substring(0, path.lastIndexOf('/') + 1).split("/", -1)) {
      int equals = folder.indexOf('=');
      String value = folder.substring(equals + 1).replace("%3A", ":").replace("%20", " ");
      int part = equals < 0 ? -1 : PARTS.indexOf(Names.fold(folder.substring(0, equals)));
      if (!NUMBERS.matcher(value).matches()
          || (equals >= 0 && part < 0 && value.length() < SHORTEST_DATE)) {
        others.append(folder.isEmpty() ? "" : folder + "/");
      } else if (part >= 0) {
        parts.put(part, value);
      } else {
        numbers.add(value);
      }
    }
    // The keys order their values. An hour may also follow a folder with a whole date.
    List<Reading> keyed = parts.containsKey(0) ? read(List.copyOf(parts.values())) : List.of();
    numbers.addAll(parts.values());
    return new DatedFolders(keyed.isEmpty() ? read(numbers) : keyed, others.toString());
  }

  /** For putting folders in order where nobody can be asked. Undated ones come first. */
  public LocalDateTime firstReading() {
    return readings.isEmpty() ? LocalDateTime.MIN : readings.get(0).time();
  }

  /** The date may follow other numbers, such as a tenant's. */
  private static List<Reading> read(List<String> folders) {
    for (int first = 0; first < folders.size(); first++) {
      String text =
          (String.join("/", folders.subList(first, folders.size())) + "/")
              .replaceAll("(?<!\\d)\\d(?!\\d)", "0$0");
      Map<LocalDateTime, Reading> found = new LinkedHashMap<>();
      Stream.of(Layout.values())
          .flatMap(layout -> layout.read(text).stream())
          .forEach(reading -> found.putIfAbsent(reading.time(), reading));
      if (!found.isEmpty()) {
        return List.copyOf(found.values());
      }
    }
    return List.of();
  }
}
