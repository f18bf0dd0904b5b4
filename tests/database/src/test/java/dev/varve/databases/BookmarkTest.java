package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.database.capture.Bookmark;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LedgerSummary;
import dev.varve.internal.state.ledger.LogPosition;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Retractions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BookmarkTest {
  @Test
  void survivesTheLedgerSummingUpOldBatches() {
    List<LedgerEntry> entries = new ArrayList<>();
    Attempt attempt = null;
    for (int batch = 1; batch <= 50; batch++) {
      attempt = Attempt.after(attempt);
      String copy =
          batch == 1 || batch == 7
              ? Json.write(new Bookmark.Copied(5, "", "shape " + batch))
              : null;
      Origin origin = Origin.ofPosition("shop", new LogPosition("log", "point " + batch, copy), 1);
      entries.add(
          new LedgerEntry(batch, batch, attempt, origin, InputStats.NOTHING, null, null, null));
    }

    LedgerEntry summary = LedgerSummary.of(entries, Retractions.NONE, 50).orElseThrow().entry();

    assertThat(Bookmark.of(List.of(summary)))
        .contains(new Bookmark("log", "point 25", new Bookmark.Copied(5, "", "shape 7")));
    assertThat(Bookmark.of(List.of(summary, entries.get(25))))
        .contains(new Bookmark("log", "point 26", new Bookmark.Copied(5, "", "shape 7")));
  }
}
