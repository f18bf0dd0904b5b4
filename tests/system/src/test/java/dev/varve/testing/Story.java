package dev.varve.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.ExitStatus;
import dev.varve.QueryOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.TableReport;
import dev.varve.Varve;
import dev.varve.Verification;
import dev.varve.VerifyOptions;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A pipeline for examples: short ways to run it, and to say what its tables then hold. */
public abstract class Story {
  @TempDir protected Path folder;
  protected Pipeline pipeline;

  @BeforeEach
  void createPipeline() {
    pipeline = Pipeline.in(folder, format()).settings("defaults: {key: id, time: ts}");
  }

  protected Format format() {
    return Format.ICEBERG;
  }

  /** Sets the table settings, as the inside of a YAML map. */
  protected void table(String settings) {
    pipeline.settings("defaults: {" + settings + "}");
  }

  /** Writes a source file of lines. */
  protected void file(String path, String... lines) {
    pipeline.write(path, Stream.of(lines).map(line -> line + "\n").collect(joining()));
  }

  /** Writes a source file from a DuckDB query. */
  protected void parquet(String path, String query) {
    Path file = pipeline.sourceFolder().resolve(path);
    Folders.create(file.getParent());
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false");
      statement.execute("COPY (" + query + ") TO '" + file + "' (FORMAT parquet)");
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  protected Varve varve() {
    return Varve.open(Settings.load(pipeline.settingsFile()));
  }

  /** Runs, expects no problem, and gives the only table's report. */
  @CanIgnoreReturnValue
  protected TableReport run() {
    return sound(pipeline.run());
  }

  @CanIgnoreReturnValue
  protected static TableReport sound(RunReport report) {
    assertThat(problems(report)).isEmpty();
    return report.tables().get(0);
  }

  /** Runs, expects a failure, and gives its messages. */
  protected String failingRun() {
    RunReport report = pipeline.run();
    assertThat(report.exitStatus()).isEqualTo(ExitStatus.FAILED);
    return problems(report);
  }

  protected static String problems(RunReport report) {
    return Stream.concat(
            report.problems().stream(),
            report.tables().stream().flatMap(table -> table.problems().stream()))
        .collect(joining("\n"));
  }

  /** Columns of main.items, as its format's own reader gives them. */
  protected List<String> mirror(String... columns) {
    return pipeline.tables().lines("main.items", columns);
  }

  /** Columns of its history, then each version's first and last day of the month. */
  protected List<String> history(String... columns) {
    Function<Object, String> day =
        time ->
            time == null
                ? ""
                : String.valueOf(((Instant) time).atZone(ZoneOffset.UTC).getDayOfMonth());
    return pipeline.tables().rows("main.items__history").stream()
        .map(
            row ->
                row.line(columns)
                    + " | "
                    + day.apply(row.get("_valid_from"))
                    + ".."
                    + day.apply(row.get("_valid_to")))
        .sorted()
        .toList();
  }

  protected List<String> query(String sql) {
    return query(sql, QueryOptions.now());
  }

  protected List<String> query(String sql, QueryOptions options) {
    List<String> lines = new ArrayList<>();
    varve()
        .query(
            sql,
            options,
            values ->
                lines.add(
                    values.stream()
                        .map(value -> value == null ? "NULL" : value)
                        .collect(joining(" | "))));
    return lines.stream().sorted().toList();
  }

  protected int commits(String table) {
    return pipeline.lake().inspect(table, found -> found.history().size()).orElse(0);
  }

  protected void assertVerified() {
    Verification verification = varve().verify(VerifyOptions.defaults());
    assertThat(verification.exitStatus()).as("%s", verification).isEqualTo(ExitStatus.DONE);
  }
}
