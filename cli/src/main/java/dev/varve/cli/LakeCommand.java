package dev.varve.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.internal.base.util.Json;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What every command has: a settings file, a lake, and a report in JSON if asked. */
abstract class LakeCommand implements Callable<Integer> {
  private static final String DEFAULT_FILE = "varve.yaml";

  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "Settings file, here or in S3 (default: ./varve.yaml, if it exists).")
  private @Nullable String file;

  @Option(
      names = "--lake",
      paramLabel = "FOLDER",
      description = "Where the tables are: a folder, or s3://bucket/prefix.")
  private @Nullable String lake;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "iceberg, delta or hudi (default: what the lake has, or iceberg).")
  private @Nullable String format;

  @Option(
      names = "--engine",
      paramLabel = "ENGINE",
      description = "What does the work: embedded (the default) or spark.")
  private @Nullable String engine;

  @Option(
      names = "--master",
      paramLabel = "URL",
      description = "With --engine spark: the cluster, such as spark://host:7077 or local[4].")
  private @Nullable String master;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description = "For the whole process, such as 2GB (default: half the machine's).")
  private @Nullable String memory;

  @Option(names = "--json", description = "Report as JSON on standard output.")
  private boolean json;

  Settings settings() {
    Settings settings = Settings.empty();
    if (file != null || Files.exists(Path.of(DEFAULT_FILE))) {
      settings = Settings.load(requireNonNullElse(file, DEFAULT_FILE));
    }
    settings = lake == null ? settings : settings.with("lake.path", location(lake));
    settings = format == null ? settings : settings.with("lake.format", format);
    settings = engine == null ? settings : settings.with("engine", engine);
    settings = master == null ? settings : settings.with("spark.master", master);
    return memory == null ? settings : settings.with("memory", memory);
  }

  /** A flag's path is relative to the working folder, not to the settings file. */
  static String location(String text) {
    return text.contains("://") ? text : Path.of(text).toAbsolutePath().toString();
  }

  /** Prints a run's report, and gives its exit code. */
  int finish(RunReport report) {
    print(report);
    return report.exitStatus().code();
  }

  void print(RunReport report) {
    RunSummary.print(report, err());
    if (json) {
      out().println(Json.write(report));
      out().flush();
    }
  }

  boolean json() {
    return json;
  }

  PrintWriter out() {
    return requireNonNull(spec).commandLine().getOut();
  }

  PrintWriter err() {
    return requireNonNull(spec).commandLine().getErr();
  }
}
