package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Erasure;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Format;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

@EveryFormat
@Tag("slow")
class EraseTest extends Story {
  @Parameter Format format;

  @Override
  protected Format format() {
    return format;
  }

  private static final String GONE = "zz-ada-lovelace";
  private static final String HEADER = "Op,ts,id,name,BI_id";

  @BeforeEach
  void people() {
    // Rows that are only marked dead are the hardest to erase.
    table(
        "key: id, time: ts, rewrite_below: 0, write_mode: "
            + format.markingModes().stream().findFirst().orElse("auto"));
    file("items/a.csv", HEADER, "I,2024-03-01," + GONE + ",secret-one,", "I,2024-03-01,bo,Bo,");
    run();
    file(
        "items/b.csv",
        HEADER,
        "U,2024-03-02," + GONE + ",secret-two,",
        "U,secret-time," + GONE + ",x,",
        "U,2024-03-02," + GONE + ",secret-short");
    file("items/c.csv", HEADER, "I,2024-03-02,cy,Cy,");
    run();
  }

  @Test
  void nothingOfTheKeyIsLeftOnTheDisk() throws IOException {
    assertThat(filesThatMention(GONE)).isNotEmpty();
    Erasure erasure = varve().erase("items", List.of(Map.of("id", GONE)));

    assertThat(erasure)
        .isEqualTo(new Erasure("main.items", 1, 2, 2, List.of("items/a.csv", "items/b.csv"), 0));
    assertThat(filesThatMention(GONE)).isEmpty();
    assertThat(filesThatMention("secret")).isEmpty();
    assertThat(history("id")).containsExactly("bo | 1..", "cy | 2..");
    assertThat(pipeline.sourceFolder().resolve("items/a.csv")).content().contains(GONE);
    assertVerified();
  }

  @Test
  void laterOrReplayedInputCannotBringItBack() throws IOException {
    varve().erase("items", List.of(Map.of("id", GONE)));
    file(
        "items/again.csv",
        HEADER,
        "I,2024-03-01," + GONE + ",secret-one,",
        "U,secret," + GONE + ",x,",
        "U,2024-03-04,bo,Bob,");
    file(
        "items/LOAD00000001.csv",
        "ts,id,name",
        "2024-03-03," + GONE + ",secret",
        "2024-03-03,bo,Bo");
    run();
    sound(varve().rebuild(List.of("items")));

    assertThat(mirror("id", "name")).containsExactly("bo | Bob");
    assertThat(filesThatMention(GONE)).isEmpty();
    assertThat(varve().explain("items", Map.of("id", GONE)).toString()).contains("has been erased");
    assertVerified();
  }

  @Test
  void keysThatItWasChangedFromAndToKeepTheirOwnHistory() throws IOException {
    file(
        "items/d.csv",
        HEADER,
        "U,2024-03-03,di,Di," + GONE,
        "U,2024-03-04," + GONE + ",secret-three,cy");
    run();
    varve().erase("items", List.of(Map.of("id", GONE)));

    assertThat(history("id")).containsExactly("bo | 1..", "cy | 2..4", "di | 3..");
    assertThat(filesThatMention(GONE)).isEmpty();
    assertVerified();
  }

  @Test
  void fileOfKeysErasesEach() throws IOException {
    Path keys =
        Files.writeString(folder.resolve("keys.csv"), "ID,reason\nbo,asked\n" + GONE + ",asked\n");
    varve().erase("items", varve().keysIn("items", keys));

    assertThat(pipeline.tables().lines("main.items__changes", "id")).containsExactly("cy");
  }

  /** Looks into every file, whether a table still names it or not. */
  private List<Path> filesThatMention(String text) throws IOException {
    try (Stream<Path> files = Files.walk(pipeline.lakeFolder())) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> Disk.contents(file).contains(text))
          .toList();
    }
  }
}
