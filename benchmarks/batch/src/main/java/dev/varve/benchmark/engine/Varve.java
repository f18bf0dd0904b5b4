package dev.varve.benchmark.engine;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.benchmark.data.Column;
import dev.varve.benchmark.data.Dataset;
import dev.varve.benchmark.data.Input;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Outcome;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.measure.Session;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The checkout's launcher, as a user runs it. */
public final class Varve {
  private static final String LAUNCHER = Processes.CHECKOUT.resolve("varve").toString();

  private final Processes processes;

  /** The launcher builds on first use, which must not be timed. */
  public Varve(Processes processes) throws IOException {
    this.processes = processes;
    processes.run(List.of(LAUNCHER, "--version"));
  }

  /** The source folder, which lies beside the lake. */
  public static Path raw(Path lake) {
    return lake.resolveSibling("raw");
  }

  Outcome take(Step step) throws IOException {
    Trial trial = step.trial();
    Path lake = step.lake();
    if (trial.job() == Job.EXPLAIN) {
      String key = "id=" + trial.shape().updatedKey();
      Outcome outcome =
          processes.measure(
              List.of(LAUNCHER, "explain", "--json", "--lake", lake.toString(), Dataset.TABLE, key),
              lake);
      JsonNode report = new ObjectMapper().readTree(String.join("\n", outcome.lines()));
      return new Outcome(outcome.cost(), report.findValuesAsText("fate"));
    }
    if (trial.job().onlyReads()) {
      String sql = trial.job().query(trial.shape(), trial.output().table());
      Outcome outcome = processes.measure(query(lake, sql), lake);
      return new Outcome(outcome.cost(), outcome.lines().stream().skip(1).toList());
    }
    if (step.number() == 0) {
      step.data().deliver(Job.LOAD, 0, Folders.empty(raw(lake)));
    }
    step.data().deliver(trial.job(), step.number(), raw(lake));
    boolean declared = trial.contender().mode() == Contender.Mode.TYPES_DECLARED;
    return processes.measure(run(trial, lake, declared ? declaration(step.columns()) : ""), lake);
  }

  private static String declaration(List<Column> columns) {
    return columns.stream()
        .map(column -> "%s: '%s'".formatted(column.name(), type(column)))
        .collect(joining(", ", ", columns: {ts: timestamp, ", "}"));
  }

  private static String type(Column column) {
    return switch (column.type()) {
      case "VARCHAR" -> "string";
      case "INTEGER" -> "int";
      case "BIGINT" -> "long";
      default -> column.type().toLowerCase(Locale.ROOT);
    };
  }

  /** The command that applies what is new. */
  public List<String> run(Trial trial, Path lake) throws IOException {
    return run(trial, lake, "");
  }

  private List<String> run(Trial trial, Path lake, String moreDefaults) throws IOException {
    Contender contender = trial.contender();
    // The write mode has no flag.
    Path settings =
        Files.writeString(
            lake.resolveSibling("varve.yaml"),
            "{lake: {format: %s}, defaults: {write_mode: %s%s}}"
                .formatted(
                    contender.layout().format(), contender.layout().writeMode(), moreDefaults));
    List<String> command =
        new ArrayList<>(List.of(LAUNCHER, "run", "--json", "-c", settings.toString()));
    command.addAll(List.of("--from", raw(lake).toString(), "--lake", lake.toString()));
    command.addAll(List.of("--key", "id"));
    if (trial.shape().input() != Input.DEBEZIUM) {
      command.addAll(List.of("--time", "ts"));
    }
    command.addAll(
        List.of("--outputs", trial.outputs().stream().map(Output::id).collect(joining(","))));
    contender
        .mode()
        .gigabytes()
        .ifPresent(limit -> command.addAll(List.of("--memory", limit + "GB")));
    return command;
  }

  /** Any command, with a settings file that says all the rest. */
  public List<String> command(Path settings, String... arguments) {
    List<String> command = new ArrayList<>(List.of(LAUNCHER));
    command.addAll(List.of(arguments));
    command.addAll(List.of("-c", settings.toString()));
    return command;
  }

  /**
   * A JVM that stays, and takes the arguments of one command after another: see {@link VarveShell}.
   */
  public Session warm(Path folder) throws IOException {
    Path build = Processes.CHECKOUT.resolve(".build/current");
    List<String> command =
        Jvm.command(Path.of(System.getProperty("java.home")), "2g", folder.resolve("tmp"));
    // The benchmark's own libraries clash with Varve's, so only its classes go along.
    String classes = System.getProperty("java.class.path").split(":", 2)[0];
    command.addAll(
        List.of(
            "-Djava.library.path=" + build.resolve("native"),
            "-cp",
            build.resolve("lib") + "/*:" + classes,
            VarveShell.class.getName()));
    return new Session(processes, command, folder.resolve("warm.log"));
  }

  public List<String> query(Path lake, String sql) {
    return List.of(LAUNCHER, "query", "--lake", lake.toString(), "--output", "csv", sql);
  }
}
