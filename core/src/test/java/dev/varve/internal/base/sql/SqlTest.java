package dev.varve.internal.base.sql;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  private record Read(String file) implements Sql.Input {}

  @ParameterizedTest
  @ValueSource(strings = {"", "O'Brien", "'", "a\\", "-- b\nc", "%s ${d}", "\0", "e\0'\0f"})
  void aLiteralComesBackAsItsText(String text) {
    assertThat(value(literal(text))).isEqualTo(text);
  }

  @Test
  void aLiteralWithNulIsOneOperand() {
    assertThat(value(Sql.of("%s[1]", literal("a\0b")))).isEqualTo("a");
  }

  @Test
  void noTextIsNull() {
    assertThat(value(Sql.of("%s IS NULL", literal(null)))).isEqualTo("true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"order", "two words", "a\"b", "a.b", "%s"})
  void anIdentifierNamesOneColumn(String name) {
    List<String> names =
        DUCKDB
            .session()
            .list(
                Sql.of("SELECT 1 AS %s", identifier(name)),
                row -> row.getMetaData().getColumnName(1));

    assertThat(names).containsExactly(name);
  }

  @Test
  void aNegativeNumberCanFollowAMinus() {
    assertThat(value(Sql.of("5 -%s", number(-3)))).isEqualTo("8");
    assertThat(value(Sql.of("%s::BIGINT", number(Long.MIN_VALUE))))
        .isEqualTo("-9223372036854775808");
  }

  @Test
  void numbersHaveAsciiDigitsInAnArabicLocale() {
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("ar-EG"));
    try {
      assertThat("%d".formatted(12)).isNotEqualTo("12");
      assertThat(Sql.in(Sql.of("n"), List.of(12L, -3L)).text()).isEqualTo("n IN (12, (-3))");
      assertThat(SqlTemplate.of("${n}").with("n", 1234).sql().text()).isEqualTo("1234");
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void partsGoInByOrderOrByPosition() {
    assertThat(Sql.of("%s %% %s", number(7), number(2)).text()).isEqualTo("7 % 2");
    assertThat(Sql.of("%2$s, %1$s, %2$s", number(1), number(2)).text()).isEqualTo("2, 1, 2");
  }

  @Test
  void placesAndPartsMustMatch() {
    assertThatThrownBy(() -> Sql.of("%s + %s", number(1))).hasMessageContaining("No part");
    assertThatThrownBy(() -> Sql.of("%d", number(1))).hasMessageContaining("No part");
    assertThatThrownBy(() -> Sql.of("%s", number(1), number(2))).hasMessageContaining("More parts");
  }

  @Test
  void aStatementHasTheInputsOfAllItsPartsOnce() {
    Sql one = Sql.of("one").reading(List.of(new Read("1.parquet")));
    Sql two = Sql.of("two").reading(List.of(new Read("2.parquet")));

    Sql all = Sql.unionAll(List.of(Sql.of("FROM %s", Sql.list(List.of(one, two))), one));

    assertThat(all.inputs()).containsExactly(new Read("1.parquet"), new Read("2.parquet"));
  }

  @Test
  void thousandsOfConditionsStayWithinTheDepthLimit() {
    List<Long> numbers = LongStream.range(0, 3000).boxed().toList();

    assertThat(value(Sql.any(numbers, n -> Sql.of("%s = 2999", number(n))))).isEqualTo("true");
  }

  @Test
  void numbersWithoutAGapAreARange() {
    assertThat(Sql.in(Sql.of("n"), List.of(3L, 1L, 2L, 2L)).text()).isEqualTo("n BETWEEN 1 AND 3");
    assertThat(Sql.in(Sql.of("n"), List.of(1L, 1L, 3L)).text()).isEqualTo("n IN (1, 1, 3)");
    assertThat(Sql.in(Sql.of("n"), List.of())).isEqualTo(Sql.FALSE);
  }

  @Test
  void aWildcardInAPathIsPartOfTheName(@TempDir Path folder) throws IOException {
    Path wanted = Files.writeString(folder.resolve("a[1]*.txt"), "wanted");
    Files.writeString(folder.resolve("a1b.txt"), "other");

    assertThat(value(Sql.of("string_agg(content) FROM read_text(%s)", Sql.files(List.of(wanted)))))
        .isEqualTo("wanted");
  }

  private static String value(Sql expression) {
    return DUCKDB.session().list(Sql.of("SELECT %s", expression), row -> row.getString(1)).get(0);
  }
}
