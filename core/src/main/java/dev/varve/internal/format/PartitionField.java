package dev.varve.internal.format;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One part of a table's partitioning.
 *
 * @param width the number of buckets, or the width to truncate to; otherwise 0
 */
public record PartitionField(
    @JsonProperty("transform") Transform transform,
    @JsonProperty("column") String column,
    @JsonProperty("width") int width)
    implements Serializable {
  private static final Pattern CALL = Pattern.compile("(\\w+?)s?\\s*\\((.*)\\)");
  private static final Pattern WIDTH_FIRST =
      Pattern.compile("(?<width>[1-9]\\d{0,8})\\s*,\\s*(?<column>.+)");
  private static final Pattern WIDTH_LAST =
      Pattern.compile("(?<column>.+?)\\s*,\\s*(?<width>[1-9]\\d{0,8})");

  /** Iceberg's transforms. */
  public enum Transform {
    @JsonProperty("IDENTITY")
    IDENTITY,
    @JsonProperty("YEAR")
    YEAR,
    @JsonProperty("MONTH")
    MONTH,
    @JsonProperty("DAY")
    DAY,
    @JsonProperty("HOUR")
    HOUR,
    @JsonProperty("BUCKET")
    BUCKET,
    @JsonProperty("TRUNCATE")
    TRUNCATE
  }

  /** Reads {@code tenant}, {@code day(created_at)} or {@code bucket(16, id)}. */
  public static Optional<PartitionField> parse(String text) {
    Matcher call = CALL.matcher(text.strip());
    if (!call.matches()) {
      return text.contains("(") != text.contains(")")
          ? Optional.empty()
          : Optional.of(new PartitionField(Transform.IDENTITY, text.strip(), 0));
    }
    return Stream.of(Transform.values())
        .filter(transform -> Names.same(transform.name(), call.group(1)))
        .findFirst()
        .flatMap(transform -> withArguments(transform, call.group(2).strip()));
  }

  public PartitionField on(String otherColumn) {
    return new PartitionField(transform, otherColumn, width);
  }

  private static Optional<PartitionField> withArguments(Transform transform, String arguments) {
    if (transform != Transform.BUCKET && transform != Transform.TRUNCATE) {
      return Optional.of(new PartitionField(transform, arguments, 0));
    }
    return Stream.of(WIDTH_FIRST, WIDTH_LAST)
        .map(pattern -> pattern.matcher(arguments))
        .filter(Matcher::matches)
        .findFirst()
        .map(
            m ->
                new PartitionField(
                    transform, m.group("column"), Integer.parseInt(m.group("width"))));
  }
}
