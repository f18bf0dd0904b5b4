package dev.varve.engines;

import static dev.varve.engines.Rows.row;
import static dev.varve.engines.TableAssertions.assertMirror;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Hudi's writer is slow, and insists on Kryo for the whole Spark context, so this is on demand. */
@EnabledIfSystemProperty(named = "spark.serializer", matches = ".*Kryo.*")
class HudiWriterTest {
  @Test
  void whatSparkWritesToAMirrorIsUndone(@TempDir Path temp) throws Exception {
    TestLake lake = new TestLake(temp, "hudi", HudiSpark::new);
    HudiSpark spark = (HudiSpark) lake.spark();
    SourceTable pets = new SourceTable(lake, "pets", "id BIGINT", "name VARCHAR");
    pets.load(List.of(row(1L, "Ada"), row(2L, "Bo")));
    lake.run();

    spark
        .session()
        .sql("SELECT 1L AS id, 'Spark' AS name, now() AS _changed_at, now() AS _applied_at")
        .write()
        .format("hudi")
        .mode("append")
        .option("hoodie.embed.timeline.server", false)
        .save(spark.folder("pets"));
    assertThat(Spark.rows(spark.table("pets").select("id", "name"))).contains(row(1L, "Spark"));
    // Spark has also upgraded the table, and given it an index that would hide Varve's new files.
    assertThat(Path.of(spark.folder("pets"), ".hoodie/timeline")).isDirectory();
    assertThat(Path.of(spark.folder("pets"), ".hoodie/metadata")).isDirectory();

    pets.change(List.of(row(3L, "Cy")), List.of());
    assertThat(lake.varve("run")).contains("Wrote main.pets again");
    assertMirror(spark, pets);
  }
}
