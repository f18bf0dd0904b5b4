package dev.varve.internal.state.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class InputOrderTest {
  private final List<LedgerEntry> entries = new ArrayList<>();

  private void take(String path, String checksum, int revision) {
    long id = entries.size() + 1L;
    Origin origin = new Origin(path, 0, new Origin.Stamp(0, 0, ""), checksum, List.of(), List.of());
    entries.add(
        new LedgerEntry(
            id,
            id,
            Attempt.after(null),
            origin.revised(revision, null),
            InputStats.NOTHING,
            null,
            null,
            null));
  }

  @Test
  void aLoadsPartsCountInHexadecimal() {
    List.of("10", "0A", "09").forEach(part -> take("t/LOAD000000" + part + ".csv", part, 0));
    assertThat(InputOrder.sorted(entries).stream().map(one -> one.entry().origin().checksum()))
        .containsExactly("09", "0A", "10");
  }

  @Test
  void versionsFollowEachOtherAlsoWhereFormatOneDidNotNumberThem() {
    take("t/a.csv", "first", 0);
    take("t/a.csv", "second", 0);
    take("t/a.csv", "third", 1);
    take("t/copies/a.csv", "first", 0);
    List<InputOrder.Placed> sorted = InputOrder.sorted(entries);
    assertThat(sorted.stream().map(one -> one.entry().id())).containsExactly(1L, 4L, 2L, 3L);
    assertThat(sorted.stream().map(InputOrder.Placed::place).distinct()).hasSize(3);
  }
}
