package dev.varve.internal.base.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.sql.InMemory;
import dev.varve.internal.base.sql.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequencesTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  private static final List<String> POSITIONS =
      List.of(
          "9", "10", "010", "0", "9 100", "10 20", "100 2", "10 21", "09 99", "1 2 3", "a9", "");

  private static List<String> sortable(List<String> positions) {
    return DUCKDB
        .session()
        .list(
            Sql.of(
                "SELECT %s FROM (SELECT unnest([%s]) AS p)",
                Sequences.sortable(Sql.of("p")), Sql.list(positions, Sql::literal)),
            row -> row.getString(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0000002b:00000029:0003 < 0000002b:0000002a:0003 < 0000002B:00000030:0001",
        "0x0799 < 0x079A < 0x07d9 < 0X0800 < 0x10000",
        "0/FFFFFF < 0/16B3748 < 0/16b37A0 < 1/0 < A/0 < 10/0",
        "00000012/3A0001C8.9.00000012/3A000300 < 00000012/3A0001C8.10.00000012/3A000300",
        "00000000.001e8f99.00000001.0000.01.0000:9.16 <"
            + " 00000000.001e8f9a.00000001.0000.01.0000:9.16",
        "mysql-bin-changelog.000009:987:-1:1100 < mysql-bin-changelog.000009:987:0:1100"
            + " < mysql-bin-changelog.000009:1100:-1:1200 < mysql-bin-changelog.000010:4:-1:90",
        "20240301100000000000000000000000009 < 20240301100000000000000000000000010",
        "7F < 80 < FF < \\x0100 < \\x01a0",
        "-100 < -10 < -9 < -1 < 0 < 1 < 1 -10 < 1 -9 < 1 0",
        "-10.25 < -9.50 < -9.25 < 0.00 < 9.25 < 9.50 < 10.25",
        "log9_0a < log9_10 < log10_09",
        "2024-03-09T10:00:00Z < 2024-03-10T09:00:00Z < 2024-03-10T10:00:00Z"
      })
  void positionsRise(String positions) {
    assertThat(sortable(List.of(positions.split(" < ", -1)))).isSorted().doesNotHaveDuplicates();
  }

  /** A word at the end takes a position the general way. */
  @Test
  void theShortcutsGiveWhatTheGeneralWayGives() {
    List<String> positions =
        List.of(
            "0", "007 10", "9 100", "1 0 3", "0x00", "0x0A", "0/0", "00:2A:0", "1/3A.03.0xf 0e0");
    assertThat(sortable(positions).stream().map(form -> form + " z"))
        .isEqualTo(sortable(positions.stream().map(position -> position + " z").toList()));
  }

  @Test
  void theSpellingsOfANumberAreOnePosition() {
    assertThat(sortable(List.of("2a", "002A", "0x2a", "0X002A", "\\x2a")))
        .containsOnly("000000022a");
  }

  /** The ledger stores this form, so it may change only for the positions that are looked for. */
  @Test
  void otherPositionsKeepTheFormOfTheFirstRelease() {
    List<String> positions =
        List.of("mysql-bin.007:-1", "2024-03-01T10Z", "zürich 9", "0a", "0x1", "1 -1");
    assertThat(sortable(positions.subList(0, 3)))
        .containsExactly(
            "mysql-bin.000000017:-000000011",
            "000000042024-000000013-000000011T0000000210Z",
            "zürich 000000019");
    assertThat(
            DUCKDB
                .session()
                .list(
                    Sql.of(
                        "SELECT %s FROM (SELECT unnest([%s]) AS p)",
                        Sequences.isHexadecimalOrNegative(Sql.of("p")),
                        Sql.list(positions, Sql::literal)),
                    row -> row.getBoolean(1)))
        .containsExactly(false, false, false, true, true, true);
  }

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
