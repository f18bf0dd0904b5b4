package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An export that is written again under its old date, as when a job is run a second time. */
class RewrittenExportsTest extends Story {
  private static final String FOLDER = "items/export_20240302/";

  @BeforeEach
  void takeAndRemoveTwoParts() throws IOException {
    table("key: id, loads: 'export_*'");
    file(FOLDER + "part-0.csv", "id,s", "1,a");
    file(FOLDER + "part-1.csv", "id,s", "2,b");
    run();
    Files.delete(pipeline.sourceFolder().resolve(FOLDER + "part-0.csv"));
    Files.delete(pipeline.sourceFolder().resolve(FOLDER + "part-1.csv"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"part-0-abc.csv", "part-0.csv"})
  void itReplacesAllTheOldParts(String name) {
    file(FOLDER + name, "id,s", "1,a2");
    run();
    assertThat(history("id", "s")).containsExactly("1 | a2 | 2..");
    file(FOLDER + name, "id,s", "2,moved");
    run();
    assertThat(history("id", "s")).containsExactly("2 | moved | 2..");
  }

  @Test
  void partsThatAreAsBeforeCountWhenTheyComeBack() {
    file(FOLDER + "part-0.csv", "id,s", "1,a");
    run();
    assertThat(mirror("id", "s")).containsExactly("1 | a");
    file(FOLDER + "part-1.csv", "id,s", "2,b");
    run();
    assertThat(history("id", "s")).containsExactly("1 | a | 2..", "2 | b | 2..");
  }

  @Test
  void oldRowsStayWhileANewPartCannotBeRead() throws IOException {
    file(FOLDER + "new-0.csv", "id,s", "1,a2");
    file(FOLDER + "new-1.parquet", "PAR1 cut off");
    assertThat(problems(pipeline.run())).contains("new-1.parquet");
    assertThat(mirror("id", "s")).containsExactly("1 | a2", "2 | b");
    Files.delete(pipeline.sourceFolder().resolve(FOLDER + "new-1.parquet"));
    parquet(FOLDER + "new-1.parquet", "select 3 as id, 'c' as s");
    run();
    assertThat(history("id", "s")).containsExactly("1 | a2 | 2..", "3 | c | 2..");
  }

  @Test
  void aLaterExportKeepsTheRowsThatItRepeated() {
    file("items/export_20240303/part-0.csv", "id,s", "1,a", "2,b");
    run();
    file(FOLDER + "part-0-abc.csv", "id,s", "1,a2");
    run();
    assertThat(history("id", "s")).containsExactly("1 | a | 3..", "1 | a2 | 2..3", "2 | b | 3..");
  }
}
