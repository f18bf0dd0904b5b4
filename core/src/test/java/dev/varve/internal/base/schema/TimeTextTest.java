package dev.varve.internal.base.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.sql.InMemory;
import dev.varve.internal.base.sql.Sql;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeTextTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  private static final TimeText UTC = new TimeText(ZoneOffset.UTC, null);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2024-03-13 10:00:00.123456  | 2024-03-13T10:00:00.123456Z
          2024-03-13T10:00:00+05:30   | 2024-03-13T04:30:00Z
          2024-03-13 10:00:00 -08     | 2024-03-13T18:00:00Z
          13.03.2024 10:00            | 2024-03-13T10:00:00Z
          13 Mar 2024                 | 2024-03-13T00:00:00Z
          03/13/2024 1:00 PM          | 2024-03-13T13:00:00Z
          13/03/2024                  | 2024-03-13T00:00:00Z
          20240313100000              | 2024-03-13T10:00:00Z
          1710324000.5                | 2024-03-13T10:00:00.5Z
          1710324000123               | 2024-03-13T10:00:00.123Z
          1710324000123456789         | 2024-03-13T10:00:00.123456Z
          01/02/2024                  |
          1.3.24                      |
          2024-02-30                  |
          soon                        |
          """)
  void textNamesOneInstantOrNone(String text, Instant expected) {
    assertThat(instant(UTC, text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 2024-01-13 10:00:00, 2024-01-13T09:00:00Z",
    "Europe/Berlin, 2024-07-13 10:00:00, 2024-07-13T08:00:00Z",
    "-03:30, 2024-07-13 10:00:00, 2024-07-13T13:30:00Z",
    "Europe/Berlin, 2024-07-13 10:00:00Z, 2024-07-13T10:00:00Z"
  })
  void zoneAppliesOnlyToTextThatNamesNone(ZoneId zone, String text, Instant expected) {
    TimeText times = new TimeText(zone, null);
    TimeText.Form form = text.endsWith("Z") ? TimeText.Form.ZONED : TimeText.Form.PLAIN;

    assertThat(instant(times, text)).isEqualTo(expected);
    assertThat(instant(times.knowing(form), text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"true, 2024-02-01T00:00:00Z", "false, 2024-01-02T00:00:00Z"})
  void slashedDateFollowsTheKnownOrder(boolean dayFirst, Instant expected) {
    assertThat(
            instant(
                new TimeText(ZoneOffset.UTC, null, Sql.bool(dayFirst), TimeText.Form.ANY),
                "01/02/2024"))
        .isEqualTo(expected);
  }

  @Test
  void declaredFormatComesBeforeEveryOtherReading() {
    TimeText dayBeforeMonth = new TimeText(ZoneOffset.UTC, "%Y-%d-%m").knowing(TimeText.Form.PLAIN);

    assertThat(instant(dayBeforeMonth, "2024-01-02")).isEqualTo("2024-02-01T00:00:00Z");
    assertThat(instant(dayBeforeMonth, "13 Mar 2024")).isEqualTo("2024-03-13T00:00:00Z");
  }

  private static Instant instant(TimeText times, String text) {
    List<Long> micros =
        DUCKDB
            .session()
            .list(
                Sql.of(
                    "FROM (SELECT %s AS t) WHERE t IS NOT NULL", times.micros(Sql.literal(text))),
                row -> row.getLong(1));
    return micros.isEmpty() ? null : Instant.EPOCH.plus(micros.get(0), ChronoUnit.MICROS);
  }
}
