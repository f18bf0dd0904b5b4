package dev.varve.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Horizons;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Retention of imported versions. */
@Tag("slow")
class ExpiredImportTest extends ImportStory {
  @Test
  void importedVersionsExpireLikeOthersAndAreNotImportedAgain() {
    String[] rows = {
      VERSIONS,
      "1,a,2024-03-01,2024-03-03",
      "1,b,2024-03-03,2024-03-12",
      "2,x,2024-03-01,2024-03-02"
    };
    take(of(export("old.csv", rows)));
    Horizons.apply(pipeline, 9);

    take(of(export("again.csv", rows[0], rows[3])));

    assertThat(history("id", "v")).containsExactly("1 | b | 3..12");
    assertVerified();
  }
}
