package dev.varve.internal.base.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.sql.InMemory;
import dev.varve.internal.base.sql.Sql;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextValuesTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          long         | ' +7 '                        | 7
          long         | 7.00                          | 7
          long         | 1.5e3                         | 1500
          long         | -9223372036854775808          | -9223372036854775808
          decimal(5,2) | 1.500                         | 1.50
          double       | -Infinity                     | -inf
          boolean      | ' TRUE'                       | true
          binary       | 0x4142                        | AB
          time         | 9:05                          | 09:05:00
          date         | 13.03.2024 00:00              | 2024-03-13
          timestamp    | 2024-03-13 10:00:00.123456000 | 2024-03-13 10:00:00.123456
          timestamp    | 2024-03-13 10:00:00+02        | 2024-03-13 08:00:00
          long[]       | [1,2]                         | [1, 2]
          """)
  void valueOfTheTypeIsRead(String type, String text, String value) {
    assertThat(parse(type, text)).containsExactly(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          long         | 7.5
          long         | 1_000
          long         | 0x10
          long         | .
          long         | 1.5e0
          long         | 9223372036854775808
          int          | 2147483648
          decimal(5,2) | 1.005
          decimal(5,2) | 1000
          float        | 1e39
          double       | 1_0
          binary       | 414
          time         | 09:05:00.1234567
          date         | 2024-03-13 10:00:00
          timestamp    | 2024-03-13 10:00:00.1234567
          timestamptz  | 2024-03-13 10:00:00.1234567Z
          """)
  void textThatACastWouldRoundOrForgiveIsNull(String type, String text) {
    assertThat(parse(type, text)).isEmpty();
  }

  private static List<String> parse(String type, String text) {
    Sql value =
        TextValues.parse(Sql.of("raw"), Type.parse(type), new TimeText(ZoneOffset.UTC, null));
    return DUCKDB
        .session()
        .list(
            Sql.of(
                "FROM (SELECT (%s)::VARCHAR AS v FROM (SELECT %s AS raw)) WHERE v IS NOT NULL",
                value, Sql.literal(text)),
            row -> row.getString(1));
  }
}
