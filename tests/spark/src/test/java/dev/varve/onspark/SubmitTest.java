package dev.varve.onspark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The self-contained jar under spark-submit. */
class SubmitTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "Spark {0}")
  @ValueSource(strings = {"3.5", "4.0"})
  void runsBesideThePlatformsOwnTableFormats(String version) throws Exception {
    Installation spark = Installation.of(version);
    Pipeline pipeline = Pipeline.in(folder).settings(Orders.SETTINGS);
    Orders orders = new Orders("orders", 300, pipeline::write).load().change();

    Finished job =
        Finished.run(
            spark.submit(
                // Each further executor would load all of Spark SQL and three formats again.
                "--master",
                "local-cluster[1,1,1024]",
                "--class",
                PlatformProgram.class.getName(),
                Installation.JAR,
                "iceberg",
                "delta",
                "hudi"),
            folder);

    assertThat(job.expecting(0).output().lines())
        .filteredOn(line -> line.contains("Spark ran "))
        .hasSize(3);
    for (Format format : Format.values()) {
      assertThat(Files.readAllLines(folder.resolve(format + ".txt")))
          .as("%s", format)
          .isEqualTo(orders.history());
    }
  }

  @Test
  void wrongSettingsEndTheProcessWithTheirStatus() throws Exception {
    Finished job =
        Finished.run(
            Installation.of("3.5").submit(Installation.JAR, "run", "-c", "absent.yaml"), folder);

    assertThat(job.expecting(2).output()).contains("absent.yaml").doesNotContain("\tat ");
  }

  @Test
  void showsThePlatformNoLibrary() throws IOException {
    Installation.of("4.0");
    try (JarFile jar = new JarFile(Installation.JAR.toFile())) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
          .allMatch(
              name -> name.matches("dev/varve/spark/.*|META-INF/(MANIFEST.MF|varve/lib/.*\\.jar)"))
          .noneMatch(name -> name.matches(".*/lib/(spark|scala)-.*"));
    }
  }
}
