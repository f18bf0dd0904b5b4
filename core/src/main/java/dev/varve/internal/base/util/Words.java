package dev.varve.internal.base.util;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Quantities as people read them, in any locale. */
public final class Words {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final List<String> SIZES = List.of("B", "KB", "MB", "GB", "TB", "PB");

  private Words() {}

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Such as {@code 1 row} or {@code 1,200 rows}. */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** Units are binary, as they are in settings. */
  public static String bytes(long bytes) {
    double size = (double) bytes;
    int unit = 0;
    for (; size >= 1024 && unit < SIZES.size() - 1; unit++) {
      size /= 1024;
    }
    return brief(size) + " " + SIZES.get(unit);
  }

  public static String duration(double seconds) {
    if (seconds < 120) {
      return seconds > 0 && seconds < 1 ? brief(seconds * 1000) + " ms" : brief(seconds) + " s";
    }
    if (seconds < 2 * 3600) {
      return brief(seconds / 60) + " min";
    }
    return seconds < 48 * 3600 ? brief(seconds / 3600) + " h" : brief(seconds / 86_400) + " d";
  }

  /** In UTC, to the second. */
  public static String time(Instant time) {
    return TIME.format(time);
  }

  public static String dollars(double amount) {
    return amount > 0 && amount < 0.005 ? "<$0.01" : String.format(Locale.ROOT, "$%,.2f", amount);
  }

  public static String percent(double share) {
    return brief(share * 100) + "%";
  }

  /** The start of a list that may be long, with a last line that counts the rest. */
  public static List<String> first(int most, List<String> lines) {
    return lines.size() <= most
        ? lines
        : Stream.concat(
                lines.stream().limit(most),
                Stream.of("And " + number(lines.size() - most) + " more."))
            .toList();
  }

  private static String brief(double value) {
    return String.format(Locale.ROOT, value < 10 ? "%.1f" : "%,.0f", value).replace(".0", "");
  }
}
