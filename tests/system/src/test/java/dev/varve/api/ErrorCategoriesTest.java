package dev.varve.api;

import static dev.varve.ErrorCategory.EXTERNAL;
import static dev.varve.ErrorCategory.INTERNAL;
import static dev.varve.ErrorCategory.USER;
import static dev.varve.testing.Failures.assertIs;
import static dev.varve.testing.Failures.assertRunFails;
import static dev.varve.testing.Failures.closedPort;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.varve.ExitStatus;
import dev.varve.QueryOptions;
import dev.varve.ReportedFailure;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.Watch;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The category of real failures that need no server. */
class ErrorCategoriesTest {
  @TempDir Path folder;
  private Pipeline pipeline;

  @BeforeEach
  void writeSource() {
    pipeline =
        Pipeline.in(folder)
            .write("items/a.csv", "id,name\n1,bolt\n")
            .settings("defaults: {key: id}");
  }

  @Test
  void tableThatStopsIsHeardOfWhileTheOthersGoOn() {
    pipeline.write("parts/a.csv", "number\n1\n").settings("tables: {items: {key: id}}");
    List<ReportedFailure> heard = new ArrayList<>();

    RunReport report = varve().onFailure(heard::add).run();

    assertThat(heard).map(ReportedFailure::table).containsExactly("main.parts");
    assertIs(heard.get(0).error(), USER, "no key");
    assertThat(report.exitStatus()).isEqualTo(ExitStatus.FAILED);
    assertThat(pipeline.lake().lines("main.items", "name")).containsExactly("bolt");
  }

  @Test
  void wrongSettingsAreTheUsers() {
    assertRunFails(settings().with("memory", "much"), USER, "memory");
    assertRunFails(settings().with("lake.catalog.type", "nonesuch"), USER, "nonesuch");
    assertRunFails(settings().lake(pipeline.settingsFile()), USER, "varve.yaml");
    assertRunFails(settings().lake(pipeline.settingsFile().resolve("lake")), USER, "varve.yaml");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "s3://", "s3:///key"})
  void badAddressIsTheUsers(String address) {
    assertIs(failureOf(() -> Settings.empty().from(address)), USER, "s3://bucket/prefix");
    assertIs(failureOf(() -> Settings.empty().lake(address)), USER, "s3://bucket/prefix");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          selec 1                                  | WRONG_SETTINGS
          select nonesuch from items               | WRONG_SETTINGS
          select name::int from items              | FAILED
          select 9223372036854775807 + id from items | FAILED
          select strptime(name, '%Y') from items   | FAILED
          """)
  void failedQueryIsTheUsersAndKeepsItsStatus(String sql, ExitStatus status) {
    pipeline.run();

    VarveException failure = failureOf(() -> query(varve(), sql));

    assertIs(failure, USER, "Error");
    assertThat(failure.status()).isEqualTo(status);
  }

  @Test
  void programsOwnExceptionIsTheUsers() {
    pipeline.run();
    RuntimeException own = new IllegalStateException("my handler");

    VarveException failure =
        failureOf(
            () ->
                varve()
                    .query(
                        "from items",
                        QueryOptions.now(),
                        row -> {
                          throw own;
                        }));

    assertIs(failure, USER, "my handler");
    assertThat(failure).cause().isSameAs(own);
  }

  @Test
  void lackOfMemoryIsExternal() {
    pipeline.run();
    Varve small = Varve.open(settings().with("memory", "512MB"));

    assertIs(
        failureOf(() -> query(small, "select list(range) from range(200000000)")),
        EXTERNAL,
        "Out of Memory");
  }

  @Test
  void catalogThatIsDownIsExternal() throws IOException {
    String address = "127.0.0.1:" + closedPort();

    assertRunFails(
        settings()
            .with(
                "lake.catalog",
                Map.of("type", "jdbc", "uri", "jdbc:postgresql://" + address + "/lake")),
        EXTERNAL,
        "catalog");
    assertRunFails(
        settings()
            .with(
                "lake.catalog",
                Map.of("type", "rest", "uri", "http://" + address, "rest.client.max-retries", "1")),
        EXTERNAL,
        "catalog");
  }

  @Test
  void databaseThatIsDownIsExternalAndAWatchSaysSo() throws IOException {
    Settings down =
        settings()
            .with(
                "source",
                Map.of(
                    "database",
                    Map.of("url", "postgresql://me@127.0.0.1:" + closedPort() + "/shop")));
    assertRunFails(down, EXTERNAL, "refused");

    List<ReportedFailure> heard = new CopyOnWriteArrayList<>();
    Watch watch = Varve.open(down).onFailure(heard::add).watch(RunOptions.defaults(), report -> {});
    try (watch) {
      Waiting.until(() -> assertThat(heard).isNotEmpty());
    }
    assertThat(heard.get(0).table()).isNull();
    assertIs(heard.get(0).error(), EXTERNAL, "refused");
  }

  @ParameterizedTest
  @CsvSource({
    "ICEBERG, .*main/items/.*parquet, garbled",
    "ICEBERG, .*main/items/.*parquet, lost",
    "ICEBERG, .*main/items/.*avro, garbled",
    "ICEBERG, .*main/items/.*avro, lost",
    "ICEBERG, .*main/items/.*metadata.json, lost",
    "ICEBERG, .*catalog.db, garbled",
    "DELTA, .*main/items/_delta_log/.*json, garbled",
    "HUDI, .*main/items/.hoodie/varve/.*, garbled"
  })
  void damagedLakeIsInternal(Format format, String files, String damage) throws IOException {
    pipeline = Pipeline.in(folder, format).settings("defaults: {key: id}");
    pipeline.run();
    try (Stream<Path> all = Files.walk(pipeline.lakeFolder())) {
      for (Path file :
          all.filter(Files::isRegularFile).filter(f -> f.toString().matches(files)).toList()) {
        if (damage.equals("lost")) {
          Files.delete(file);
        } else {
          Files.writeString(file, "garbled ".repeat(100));
        }
      }
    }

    assertIs(failureOf(() -> query(varve(), "from items")), INTERNAL, "");
  }

  /** Iceberg tries to read a metadata file for a minute and a half. */
  @Test
  @Tag("slow")
  void garbledIcebergMetadataIsInternal() throws IOException {
    damagedLakeIsInternal(Format.ICEBERG, ".*main/items/.*metadata.json", "garbled");
  }

  private Settings settings() {
    return Settings.load(pipeline.settingsFile());
  }

  private Varve varve() {
    return Varve.open(settings());
  }

  private static void query(Varve varve, String sql) {
    varve.query(sql, QueryOptions.now(), row -> {});
  }

  private static VarveException failureOf(Runnable call) {
    return catchThrowableOfType(VarveException.class, call::run);
  }
}
