package dev.varve.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that different tasks decode give what they would give together. */
class SameTablesTest {
  @TempDir Path folder;

  @Test
  void aLoadWhosePartsLookDifferentHasOneTypeEvenUnderAStrictSchema() {
    Pipeline pipeline = inTasks("defaults: {key: id, schema: strict, on_type_conflict: stop}");
    pipeline.write("items/LOAD00000001.csv", "id,code,price\n1,7,1\n");
    pipeline.write("items/LOAD00000002.csv", "id,code,price\n2,x,2.25\n");

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(pipeline.tables().lines("main.items", "code", "price"))
        .containsExactly("7 | 1.00", "x | 2.25");
  }

  @Test
  void oddValuesAreThoseOfTheWholeBatch() {
    Pipeline pipeline = inTasks("defaults: {key: id, on_type_conflict: split}");
    pipeline.write("items/LOAD00000001.csv", "id,size\n1,big\n");
    pipeline.write("items/LOAD00000002.csv", "id,size\n2,5\n3,6\n");
    pipeline.run();

    assertThat(pipeline.tables().lines("main.items", "id", "size", "size__string"))
        .containsExactly("1 | NULL | big", "2 | 5 | NULL", "3 | 6 | NULL");
  }

  @Test
  void eventsTakeTheirTypesFromThoseInEarlierFiles() {
    Pipeline pipeline = inTasks("defaults: {key: id, on_type_conflict: split}");
    pipeline
        .write("items/1.json", insert(1, "5"))
        .write("items/2.json", insert(2, "\"big\""))
        .write("items/3.json", insert(3, "6"));
    pipeline.run();

    assertThat(pipeline.tables().lines("main.items", "id", "size", "size__string"))
        .containsExactly("1 | 5 | NULL", "2 | NULL | big", "3 | 6 | NULL");
  }

  @Test
  void aKeyInTwoPartsOfALoadIsFound() {
    Pipeline pipeline = inTasks("defaults: {key: id}\ntuning: {task_rows: 1}");
    pipeline.write("items/LOAD00000001.csv", "id,name\n1,bolt\n2,nut\n");
    pipeline.write("items/LOAD00000002.csv", "id,name\n3,pin\n1,screw\n");

    assertThat(pipeline.run().tables().get(0).problems())
        .singleElement()
        .asString()
        .contains("id=1", "LOAD00000002.csv row 3");
    assertThat(pipeline.lakeFolder().resolve(".staging")).doesNotExist();
  }

  @Test
  void whatADeadRunStagedIsSweptAndErased() throws IOException {
    Pipeline pipeline =
        inTasks("defaults: {key: id}").write("items/LOAD00000001.csv", "id\n1\n2\n");
    Path old = pipeline.lakeFolder().resolve(".staging/dead/1/rows");
    Path recent = pipeline.lakeFolder().resolve(".staging/alive/1/rows");
    Folders.write(old, "1");
    Folders.write(recent, "1");
    Files.setLastModifiedTime(old, FileTime.from(Instant.now().minus(Duration.ofDays(2))));

    pipeline.run();
    assertThat(old).doesNotExist();
    assertThat(recent).exists();

    Varve.open(Settings.load(pipeline.settingsFile())).erase("items", List.of(Map.of("id", "1")));
    assertThat(recent).doesNotExist();
    assertThat(pipeline.tables().lines("main.items__changes", "id")).containsExactly("2");
  }

  private Pipeline inTasks(String settings) {
    return Pipeline.in(folder).inTasksOf("1B").settings(settings);
  }

  private static String insert(int id, String size) {
    return "{\"op\":\"c\",\"before\":null,\"after\":{\"id\":%d,\"size\":%s},\"source\":{\"ts_ms\":1709251200000}}\n"
        .formatted(id, size);
  }
}
