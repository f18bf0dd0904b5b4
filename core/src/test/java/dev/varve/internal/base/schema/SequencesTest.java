package dev.varve.internal.base.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.sql.InMemory;
import dev.varve.internal.base.sql.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SequencesTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  private static final List<String> POSITIONS =
      List.of(
          "9", "10", "010", "0", "9 100", "10 20", "100 2", "10 21", "09 99", "1 2 3", "a9", "");

  @Test
  void theGreatestByLayoutsIsTheGreatestOfAnyThreePositions() {
    Sql text = Sql.of("position");
    Sql all = Sql.of("(SELECT unnest([%s, NULL]) AS p)", Sql.list(POSITIONS, Sql::literal));
    Sql triples =
        Sql.of(
            "(SELECT [a.p, b.p, c.p] AS triple, unnest(triple) AS position FROM %1$s a, %1$s b,"
                + " %1$s c)",
            all);

    List<String> byLayouts =
        DUCKDB
            .session()
            .list(
                Sql.of(
                    """
                    SELECT max(greatest) FROM (
                      SELECT triple, %s AS greatest FROM (SELECT *, %s AS layout FROM %s) GROUP BY triple, layout)
                    GROUP BY triple ORDER BY triple\
                    """,
                    Sequences.greatest(text, Sql.of("layout")), Sequences.layout(text), triples),
                row -> String.valueOf(row.getString(1)));

    assertThat(byLayouts)
        .hasSize(13 * 13 * 13)
        .isEqualTo(
            DUCKDB
                .session()
                .list(
                    Sql.of(
                        "SELECT max(%s) FROM %s GROUP BY triple ORDER BY triple",
                        Sequences.sortable(text), triples),
                    row -> String.valueOf(row.getString(1))));
  }
}
