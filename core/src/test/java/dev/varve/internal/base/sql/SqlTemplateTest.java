package dev.varve.internal.base.sql;

import static dev.varve.internal.base.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class SqlTemplateTest {
  private static final SqlTemplate PAIR = SqlTemplate.of("${a} % ${b} - ${a}");

  private record Read(String file) implements Sql.Input {}

  @Test
  void aPartFillsEveryPlaceOfItsName() {
    assertThat(PAIR.with("a", -7).with("b", 2).sql().text()).isEqualTo("(-7) % 2 - (-7)");
  }

  @Test
  void textThatLooksLikeAPlaceStaysText() {
    assertThat(PAIR.with("a", literal("${b}")).with("b", 2).sql().text())
        .isEqualTo("'${b}' % 2 - '${b}'");
  }

  @Test
  void fillingLeavesTheTemplateAsItWas() {
    SqlTemplate half = PAIR.with("a", 1);

    assertThat(half.with("b", 2).sql().text()).isEqualTo("1 % 2 - 1");
    assertThatThrownBy(half::sql).hasMessageStartingWith("No part for ${b}");
  }

  @Test
  void aPartNeedsAPlace() {
    assertThatThrownBy(() -> PAIR.with("c", 1)).hasMessageStartingWith("No ${c}");
  }

  @Test
  void inputsPassThroughNestedTemplates() {
    Sql rows = Sql.of("rows").reading(List.of(new Read("1.parquet")));

    Sql all = PAIR.with("a", SqlTemplate.of("(${rows})").with("rows", rows)).with("b", 1).sql();

    assertThat(all.inputs()).containsExactly(new Read("1.parquet"));
  }

  @Test
  void aFileLosesItsCommentsAndBlankLines() {
    SqlTemplate loaded = SqlTemplate.load(SqlTemplateTest.class, "commented.sql");

    assertThat(loaded.with("n", 2).sql().text()).isEqualTo("SELECT\n  2 + 1");
  }
}
