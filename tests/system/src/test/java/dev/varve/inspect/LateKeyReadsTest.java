package dev.varve.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A late change reads only those of the changelog's files that can hold its key. */
class LateKeyReadsTest {
  @Test
  void filesOfOtherKeysAreNotOpenedButAChangeOfKeyIsFound(@TempDir Path folder) throws IOException {
    Pipeline pipeline = Pipeline.in(folder).settings("defaults: {key: id, time: ts}");
    Damage damage = new Damage(pipeline);
    pipeline.write("items/a.csv", "Op,ts,id,name\nI,2024-03-01,1,a\nU,2024-03-03,1,c\n").run();
    List<Path> first = damage.dataFiles("main.items__changes");
    pipeline.write("items/b.csv", "Op,ts,id,name\nI,2024-03-04,50,x\n").run();
    List<Path> others = new ArrayList<>(damage.dataFiles("main.items__changes"));
    others.removeAll(first);
    pipeline.write("items/c.csv", "Op,ts,id,name,BI_id\nU,2024-03-05,70,d,1\n").run();
    assertThat(others).hasSize(1);
    Files.write(others.get(0), new byte[(int) Files.size(others.get(0))]);

    pipeline.write("items/d.csv", "Op,ts,id,name\nU,2024-03-02,1,b\nI,2024-03-06,99,y\n");

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(pipeline.lake().lines("main.items__history", "id", "name", "_ended_by"))
        .containsExactlyInAnyOrder(
            "1 | a | update",
            "1 | b | update",
            "1 | c | delete",
            "50 | x | NULL",
            "70 | d | NULL",
            "99 | y | NULL");
  }
}
