package dev.varve.internal.config;

import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The columns and markers that describe the capture rather than the row.
 *
 * @param operation null to look for the usual names
 * @param beforePrefix of the columns that hold a row's old values
 * @param unavailable the marker of a value that the source left out
 * @param nullKeepsValue whether a NULL in an update is such a value too
 */
public record CaptureSettings(
    @Nullable String operation,
    @Nullable String time,
    List<String> sequence,
    ZoneId zone,
    @Nullable String timeFormat,
    String beforePrefix,
    String unavailable,
    boolean nullKeepsValue)
    implements Serializable {
  public static final String DEFAULT_MARKER = "__debezium_unavailable_value";

  static final List<String> SETTINGS =
      List.of(
          "operation",
          "time",
          "sequence",
          "time_zone",
          "time_format",
          "before_prefix",
          "unavailable_value");

  /** Text with at least one of the specifiers that DuckDB knows, and no other. */
  private static final Pattern STRPTIME =
      Pattern.compile("[^%]*+(%(-[dmyHIMSj]|[aAwudbhBmyYHIpMSfgnzZjUWGVcxXT%])[^%]*+)++");

  static CaptureSettings of(SettingsNode node) {
    SettingsNode format = node.get("time_format");
    SettingsNode prefix = node.get("before_prefix");
    if (prefix.text().filter(String::isEmpty).isPresent()) {
      throw prefix.wrong("is empty, so every column would be a before-image. Leave it out");
    }
    if (format.text().filter(text -> !STRPTIME.matcher(text).matches()).isPresent()) {
      throw format.wrong("must be a strptime pattern, such as '%d/%m/%Y %H:%M:%S'");
    }
    Optional<String> marker = node.get("unavailable_value").text();
    return new CaptureSettings(
        node.get("operation").text().orElse(null),
        node.get("time").text().orElse(null),
        node.get("sequence").names(),
        node.get("time_zone")
            .parse(ZoneId::of, "a zone such as Europe/Berlin or +02:00")
            .orElse(ZoneOffset.UTC),
        format.text().orElse(null),
        prefix.text().orElse("BI_"),
        marker.filter(text -> !text.isEmpty()).orElse(DEFAULT_MARKER),
        marker.filter(String::isEmpty).isPresent());
  }

  public TimeText times() {
    return new TimeText(zone, timeFormat);
  }

  /** The column whose old value a field holds, if that column is beside it. */
  public Optional<String> beforeImageOf(String field, List<String> beside) {
    return Optional.of(field)
        .filter(name -> Names.fold(name).startsWith(Names.fold(beforePrefix)))
        .map(name -> name.substring(beforePrefix.length()))
        .filter(name -> Names.contains(beside, name));
  }
}
