package dev.varve.internal.base.schema;

import static dev.varve.internal.base.sql.Sql.fill;
import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Names;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SQL that reads dates and times as people and tools spell them.
 *
 * @param zone of times that name none
 * @param format a strptime pattern, tried first
 * @param dayFirst a condition under which 01/02/2024 is in February; NULL where that is unknown
 * @param form what is known of all the texts to be read
 */
public record TimeText(ZoneId zone, @Nullable String format, String dayFirst, Form form) {
  public static final String ISO_DATE = "\\d{4}-\\d\\d-\\d\\d";
  public static final String OFFSET = " ?([zZ]|UTC|GMT|[+-]\\d\\d(:?\\d\\d)?)";

  /** A date whose day and month could be in either order; they are the two groups. */
  public static final String SLASHED = "^\\s*(\\d\\d?)[/-](\\d\\d?)[/-]\\d{4}";

  private static final String CLOCK = "\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?";
  private static final String ISO = "\\s*\\d{4}[-/]\\d\\d?[-/]\\d\\d?([ T]" + CLOCK + ")?\\s*";
  private static final String ISO_ZONED = "\\s*" + ISO_DATE + "[ T]" + CLOCK + OFFSET + "\\s*";
  private static final List<String> CLOCKS =
      List.of("", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p");
  private static final List<String> CLEAR_DATES =
      List.of(
          "%d.%m.%Y",
          "%Y-%m-%d",
          "%Y/%m/%d",
          "%Y.%m.%d",
          "%d %b %Y",
          "%d-%b-%Y",
          "%d %B %Y",
          "%b %d %Y",
          "%B %d %Y");

  /** The two spellings that machines write. Where one holds throughout, the SQL is far shorter. */
  public enum Form {
    PLAIN(ISO),
    ZONED(ISO_ZONED),
    ANY("(?s).*");

    private final String pattern;

    Form(String pattern) {
      this.pattern = pattern;
    }

    public String fits(String text) {
      return "regexp_full_match(%s, %s)".formatted(text, literal(pattern));
    }
  }

  public TimeText(ZoneId zone, @Nullable String format) {
    this(zone, format, "CAST(NULL AS BOOLEAN)", Form.ANY);
  }

  /** For texts that all have a form. A declared format is tried first all the same. */
  public TimeText knowing(Form known) {
    return new TimeText(zone, format, dayFirst, format == null ? known : Form.ANY);
  }

  /** The instant of a value of any type, in microseconds; NULL if it is none. */
  public String micros(String value, Type type) {
    if (type == Scalar.TIMESTAMPTZ) {
      return "epoch_us(" + value + ")";
    }
    if (type == Scalar.TIMESTAMP || type == Scalar.DATE) {
      return inZone("CAST(" + value + " AS TIMESTAMP)");
    }
    return micros(Conversion.toText(value, type));
  }

  /** The instant that text names. A bare number counts from 1970, in the unit its length shows. */
  public String micros(String text) {
    String plain = inZone("TRY_CAST(" + text + " AS TIMESTAMP)");
    String zoned =
        "epoch_us(TRY_CAST(regexp_replace(upper(trim(%s)), ' ([+Z-])', '\\1') AS TIMESTAMPTZ))"
            .formatted(text);
    if (form != Form.ANY) {
      return form == Form.PLAIN ? plain : zoned;
    }
    return fill(
        """
        CASE ${formatted}
          WHEN ${isPlain} THEN ${plain}
          WHEN ${isZoned} THEN ${zoned}
          WHEN regexp_full_match(${text}, '\\d{9,10}(\\.\\d+)?')
            THEN TRY_CAST(TRY_CAST(${text} AS DECIMAL(18,6)) * 1000000::DECIMAL(19,0) AS BIGINT)
          WHEN regexp_full_match(${text}, '\\d{13}|\\d{16}|\\d{19}') THEN TRY_CAST(left(${text} || '000', 16) AS BIGINT)
          ELSE ${other} END\
        """,
        "formatted",
        format == null ? "" : formattedInstant(text, format),
        "text",
        text,
        "isPlain",
        Form.PLAIN.fits(text),
        "plain",
        plain,
        "isZoned",
        Form.ZONED.fits(text),
        "zoned",
        zoned,
        "other",
        inZone(spelt(text)));
  }

  /** A time without a zone. One that names its offset is moved to {@link #zone}. */
  public String timestamp(String text) {
    if (form == Form.PLAIN) {
      return "TRY_CAST(" + text + " AS TIMESTAMP)";
    }
    return fill(
        """
        coalesce(${formatted}, CASE
          WHEN regexp_full_match(${text}, ${iso}) OR ends_with(${text}, '(BC)') OR contains(${text}, ' (BC) ')
            THEN TRY_CAST(${text} AS TIMESTAMP)
          WHEN regexp_full_match(${text}, ${zoned}) THEN timezone(${zone}, make_timestamptz(${micros}))
          ELSE ${other} END)\
        """,
        "formatted",
        format == null
            ? "NULL"
            : "CAST(try_strptime(%s, %s) AS TIMESTAMP)".formatted(text, literal(format)),
        "text",
        text,
        "iso",
        literal(ISO),
        "zoned",
        literal(ISO_ZONED),
        "zone",
        zoneName(),
        "micros",
        knowing(Form.ZONED).micros(text),
        "other",
        spelt(text));
  }

  /** A date; NULL if the text also has a time of day other than midnight. */
  public String date(String text) {
    return fill(
        """
        CASE WHEN regexp_full_match(${text}, ${date}) THEN TRY_CAST(${text} AS DATE)
             WHEN CAST(${timestamp} AS TIME) = TIME '00:00:00' THEN CAST(${timestamp} AS DATE) END\
        """,
        "text",
        text,
        "date",
        literal(ISO_DATE),
        "timestamp",
        timestamp(text));
  }

  /** An instant as the clocks of {@link #zone} show it. */
  public String local(String instant) {
    return "timezone(%s, %s)".formatted(zoneName(), instant);
  }

  private String formattedInstant(String text, String pattern) {
    String parsed = "try_strptime(%s, %s)".formatted(text, literal(pattern));
    String instant =
        Names.fold(pattern).contains("%z") ? "epoch_us(" + parsed + ")" : inZone(parsed);
    return "WHEN " + parsed + " IS NOT NULL THEN " + instant;
  }

  /** The year must have four digits: strptime would read 1.3.24 as the year 24. */
  private String spelt(String text) {
    return fill(
        """
        CASE WHEN regexp_full_match(${text}, '\\d{8}|\\d{14}|\\d{17}')
               THEN try_strptime(rpad(${text}, 17, '0'), '%Y%m%d%H%M%S%g')
             WHEN regexp_matches(${text}, ${slashed}) THEN CASE
               WHEN coalesce(${dayFirst}, ${dayShows}) THEN try_strptime(replace(${clean}, '-', '/'), ${dayMonth})
               WHEN NOT coalesce(${dayFirst}, ${dayShows}) THEN try_strptime(replace(${clean}, '-', '/'), ${monthDay}) END
             WHEN regexp_matches(${text}, '(^|[^.:\\d])\\d{4}|^\\s*\\d+\\. ?\\d+\\. ?\\d{4}') THEN try_strptime(${clean}, ${clear}) END\
        """,
        "text",
        text,
        "clean",
        "replace(replace(trim(" + text + "), ',', ''), '. ', '.')",
        "slashed",
        literal(SLASHED),
        "dayFirst",
        dayFirst,
        "dayShows",
        "CASE WHEN %1$s > 12 OR %1$s = %2$s THEN true WHEN %2$s > 12 THEN false END"
            .formatted(slashedPart(text, 1), slashedPart(text, 2)),
        "dayMonth",
        patterns(List.of("%d/%m/%Y")),
        "monthDay",
        patterns(List.of("%m/%d/%Y")),
        "clear",
        patterns(CLEAR_DATES));
  }

  /** The first or second number of a slashed date; NULL for other text. */
  public static String slashedPart(String text, int group) {
    return "TRY_CAST(regexp_extract(%s, %s, %d) AS INTEGER)"
        .formatted(text, literal(SLASHED), group);
  }

  private static String patterns(List<String> dates) {
    return dates.stream()
        .flatMap(date -> CLOCKS.stream().map(clock -> literal(date + clock)))
        .collect(joining(", ", "[", "]"));
  }

  private String inZone(String timestamp) {
    if (zone.normalized() instanceof ZoneOffset offset) {
      return "(epoch_us(%s) - %d)".formatted(timestamp, offset.getTotalSeconds() * 1_000_000L);
    }
    return "epoch_us(timezone(%s, %s))".formatted(zoneName(), timestamp);
  }

  private String zoneName() {
    return literal(
        zone.normalized() instanceof ZoneOffset offset
            ? "GMT" + offset.getId().replace("Z", "")
            : zone.getId());
  }
}
