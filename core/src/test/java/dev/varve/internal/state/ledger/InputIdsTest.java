package dev.varve.internal.state.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.sql.InMemory;
import dev.varve.internal.base.sql.Sql;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class InputIdsTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  @Test
  void neighboursAndRepeatsBecomeOneRange() {
    assertThat(InputIds.listed(List.of(3L, 1L, 2L, 2L, 7L)).ranges())
        .containsExactly(new InputIds.Range(1, 3), new InputIds.Range(7, 7));
  }

  @Test
  void theConditionHoldsForJustTheIds() {
    List<Long> ids =
        LongStream.range(0, 200)
            .filter(n -> n == 2 || n == 5 || n == 6 || (n >= 20 && n < 90) || n > 150)
            .boxed()
            .toList();

    assertThat(matching(InputIds.listed(ids))).isEqualTo(ids);
    assertThat(matching(InputIds.NONE)).isEmpty();
  }

  private static List<Long> matching(InputIds ids) {
    return DUCKDB
        .session()
        .list(
            Sql.of("FROM range(300) ids(n) WHERE %s ORDER BY n", ids.contains(Sql.of("n"))),
            row -> row.getLong(1));
  }
}
