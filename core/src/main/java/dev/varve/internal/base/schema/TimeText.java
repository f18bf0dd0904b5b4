package dev.varve.internal.base.schema;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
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
public record TimeText(ZoneId zone, @Nullable String format, Sql dayFirst, Form form)
    implements Serializable {
  public static final String ISO_DATE = "\\d{4}-\\d\\d-\\d\\d";
  public static final String OFFSET = " ?([zZ]|UTC|GMT|[+-]\\d\\d(:?\\d\\d)?)";

  /** A date whose day and month could be in either order; they are the two groups. */
  public static final String SLASHED = "^\\s*(\\d\\d?)[/-](\\d\\d?)[/-]\\d{4}";

  private static final String CLOCK = "\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?";
  private static final String ISO = "\\s*\\d{4}[-/]\\d\\d?[-/]\\d\\d?([ T]" + CLOCK + ")?\\s*";
  private static final String ISO_ZONED = "\\s*" + ISO_DATE + "[ T]" + CLOCK + OFFSET + "\\s*";

  /** As Oracle writes a time with the name of its zone. */
  private static final String IN_REGION = ISO_DATE + " " + CLOCK + " [A-Za-z]+/[-+/\\w]+";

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

    public Sql fits(Sql text) {
      return Sql.of("regexp_full_match(%s, %s)", text, literal(pattern));
    }
  }

  public TimeText(ZoneId zone, @Nullable String format) {
    this(zone, format, Sql.of("CAST(NULL AS BOOLEAN)"), Form.ANY);
  }

  /** For texts that all have a form. A declared format is tried first all the same. */
  public TimeText knowing(Form known) {
    return new TimeText(zone, format, dayFirst, format == null ? known : Form.ANY);
  }

  /** The instant of a value of any type, in microseconds; NULL if it is none. */
  public Sql micros(Sql value, Type type) {
    if (type == Scalar.TIMESTAMPTZ) {
      return Sql.of("epoch_us(%s)", value);
    }
    if (type == Scalar.TIMESTAMP || type == Scalar.DATE) {
      return inZone(Sql.of("CAST(%s AS TIMESTAMP)", value));
    }
    return micros(Conversion.toText(value, type));
  }

  /** The instant that text names. A bare number counts from 1970, in the unit its length shows. */
  public Sql micros(Sql text) {
    Sql plain = inZone(Sql.of("TRY_CAST(%s AS TIMESTAMP)", text));
    Sql zoned =
        Sql.of(
            "epoch_us(TRY_CAST(regexp_replace(upper(trim(%s)), ' ([+Z-])', '\\1') AS TIMESTAMPTZ))",
            text);
    if (form != Form.ANY) {
      return form == Form.PLAIN ? plain : zoned;
    }
    return SqlTemplate.of(
            """
            CASE ${formatted}
              WHEN ${isPlain} THEN ${plain}
              WHEN ${isZoned} THEN ${zoned}
              WHEN regexp_full_match(${text}, ${region}) THEN epoch_us(TRY_CAST(${text} AS TIMESTAMPTZ))
              WHEN regexp_full_match(${text}, '\\d{9,10}(\\.\\d+)?')
                THEN TRY_CAST(TRY_CAST(${text} AS DECIMAL(18,6)) * 1000000::DECIMAL(19,0) AS BIGINT)
              WHEN regexp_full_match(${text}, '\\d{13}|\\d{16}|\\d{19}')
                THEN TRY_CAST(left(${text} || '000', 16) AS BIGINT)
              ELSE ${other} END\
            """)
        .with("formatted", format == null ? Sql.EMPTY : formattedInstant(text, format))
        .with("text", text)
        .with("isPlain", Form.PLAIN.fits(text))
        .with("plain", plain)
        .with("isZoned", Form.ZONED.fits(text))
        .with("zoned", zoned)
        .with("region", literal(IN_REGION))
        .with("other", inZone(spelt(text)))
        .sql();
  }

  /** A time without a zone. One that names its offset is moved to {@link #zone}. */
  public Sql timestamp(Sql text) {
    if (form == Form.PLAIN) {
      return Sql.of("TRY_CAST(%s AS TIMESTAMP)", text);
    }
    return SqlTemplate.of(
            """
            coalesce(${formatted}, CASE
              WHEN regexp_full_match(${text}, ${iso}) OR ends_with(${text}, '(BC)') OR contains(${text}, ' (BC) ')
                THEN TRY_CAST(${text} AS TIMESTAMP)
              WHEN regexp_full_match(${text}, ${zoned}) THEN timezone(${zone}, make_timestamptz(${micros}))
              ELSE ${other} END)\
            """)
        .with(
            "formatted",
            format == null
                ? Sql.NULL
                : Sql.of("CAST(try_strptime(%s, %s) AS TIMESTAMP)", text, literal(format)))
        .with("text", text)
        .with("iso", literal(ISO))
        .with("zoned", literal(ISO_ZONED))
        .with("zone", zoneName())
        .with("micros", knowing(Form.ZONED).micros(text))
        .with("other", spelt(text))
        .sql();
  }

  /** A date; NULL if the text also has a time of day other than midnight. */
  public Sql date(Sql text) {
    return SqlTemplate.of(
            """
            CASE WHEN regexp_full_match(${text}, ${date}) THEN TRY_CAST(${text} AS DATE)
                 WHEN CAST(${timestamp} AS TIME) = TIME '00:00:00' THEN CAST(${timestamp} AS DATE) END\
            """)
        .with("text", text)
        .with("date", literal(ISO_DATE))
        .with("timestamp", timestamp(text))
        .sql();
  }

  /** The condition that text is a bare number which {@link #micros} takes to count from 1970. */
  public Sql countsFrom1970(Sql text) {
    return format != null
        ? Sql.FALSE
        : Sql.of("regexp_full_match(%s, '\\d{9,10}(\\.\\d+)?|\\d{13}|\\d{16}|\\d{19}')", text);
  }

  /** An instant as the clocks of {@link #zone} show it. */
  public Sql local(Sql instant) {
    return Sql.of("timezone(%s, %s)", zoneName(), instant);
  }

  /** The same in {@link #format}, which must be set. */
  public Sql formatted(Sql instant) {
    return Sql.of("strftime(%s, %s)", local(instant), literal(requireNonNull(format)));
  }

  private Sql formattedInstant(Sql text, String pattern) {
    Sql parsed = Sql.of("try_strptime(%s, %s)", text, literal(pattern));
    Sql instant =
        Names.fold(pattern).contains("%z") ? Sql.of("epoch_us(%s)", parsed) : inZone(parsed);
    return Sql.of("WHEN %s IS NOT NULL THEN %s", parsed, instant);
  }

  /** The year must have four digits: strptime would read 1.3.24 as the year 24. */
  private Sql spelt(Sql text) {
    return SqlTemplate.of(
            """
            CASE WHEN regexp_full_match(${text}, '\\d{8}|\\d{14}|\\d{17}')
                   THEN try_strptime(rpad(${text}, 17, '0'), '%Y%m%d%H%M%S%g')
                 WHEN ends_with(${text}, ' BC')
                   THEN TRY_CAST(regexp_replace(${text}, '^([-\\d]+)(.*) BC$', '\\1 (BC)\\2') AS TIMESTAMP)
                 WHEN regexp_matches(${text}, ${slashed}) THEN CASE
                   WHEN coalesce(${dayFirst}, ${dayShows}) THEN try_strptime(replace(${clean}, '-', '/'), ${dayMonth})
                   WHEN NOT coalesce(${dayFirst}, ${dayShows})
                     THEN try_strptime(replace(${clean}, '-', '/'), ${monthDay}) END
                 WHEN regexp_matches(${text}, '(^|[^.:\\d])\\d{4}|^\\s*\\d+\\. ?\\d+\\. ?\\d{4}')
                   THEN try_strptime(${clean}, ${clear}) END\
            """)
        .with("text", text)
        .with(
            "clean",
            Sql.of(
                "regexp_replace(replace(replace(trim(%s), ',', ''), '. ', '.'),"
                    + " '(:\\d\\d\\.\\d{6})\\d+', '\\1')",
                text))
        .with("slashed", literal(SLASHED))
        .with("dayFirst", dayFirst)
        .with(
            "dayShows",
            Sql.of(
                "CASE WHEN %1$s > 12 OR %1$s = %2$s THEN true WHEN %2$s > 12 THEN false END",
                slashedPart(text, 1), slashedPart(text, 2)))
        .with("dayMonth", patterns(List.of("%d/%m/%Y")))
        .with("monthDay", patterns(List.of("%m/%d/%Y")))
        .with("clear", patterns(CLEAR_DATES))
        .sql();
  }

  /** The first or second number of a slashed date; NULL for other text. */
  public static Sql slashedPart(Sql text, int group) {
    return Sql.of(
        "TRY_CAST(regexp_extract(%s, %s, %s) AS INTEGER)",
        text, literal(SLASHED), Sql.number(group));
  }

  private static Sql patterns(List<String> dates) {
    return Sql.of(
        "[%s]",
        Sql.list(
            dates.stream()
                .flatMap(date -> CLOCKS.stream().map(clock -> literal(date + clock)))
                .toList()));
  }

  private Sql inZone(Sql timestamp) {
    if (zone.normalized() instanceof ZoneOffset offset) {
      return Sql.of(
          "(epoch_us(%s) - %s)", timestamp, Sql.number(offset.getTotalSeconds() * 1_000_000L));
    }
    return Sql.of("epoch_us(timezone(%s, %s))", zoneName(), timestamp);
  }

  private Sql zoneName() {
    return literal(
        zone.normalized() instanceof ZoneOffset offset
            ? "GMT" + offset.getId().replace("Z", "")
            : zone.getId());
  }
}
