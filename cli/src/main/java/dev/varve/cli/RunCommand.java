package dev.varve.cli;

import dev.varve.RunOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Applies what is new in the source, then exits; or goes on with --watch.",
    footer = {
      "  varve run                      (settings from ./varve.yaml)",
      "  varve run --from raw --lake lake --key id --time ts",
      "  varve run --from raw --lake lake --key id --columns \"id:long,total:decimal(12,2)\"",
      "  varve run --watch --interval 30s",
      "  varve run --dry-run --table 'shop.*'"
    })
final class RunCommand extends LakeCommand {
  @Option(names = "--from", paramLabel = "FOLDER", description = "Where the change files are.")
  private @Nullable String from;

  @Mixin private TableFlags tableFlags = new TableFlags();

  @Option(
      names = "--table",
      split = ",",
      paramLabel = "NAME",
      description = "Only these tables or patterns. If --from is one table's folder, its name.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--accept-load",
      split = ",",
      paramLabel = "TABLE",
      description = "Apply a reload that is held back with a question.")
  private List<String> acceptedLoads = new ArrayList<>();

  @Option(
      names = "--truncated",
      split = ",",
      paramLabel = "TABLE",
      description = "The source table was truncated when its files vanished.")
  private List<String> truncated = new ArrayList<>();

  @Option(
      names = "--accept-source",
      split = ",",
      paramLabel = "TABLE",
      description = "The table now comes from another server or database.")
  private List<String> acceptedSources = new ArrayList<>();

  @Option(names = "--dry-run", description = "List every problem, and write nothing.")
  private boolean dryRun;

  @Option(
      names = "--accept-gap",
      split = ",",
      paramLabel = "TABLE",
      description = "Go on although messages are gone from Kafka.")
  private List<String> acceptedGaps = new ArrayList<>();

  @Option(names = "--watch", description = "Go on until stopped, committing every interval.")
  private boolean watch;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description = "How often --watch commits (default: 10s).")
  private @Nullable String interval;

  @Option(
      names = "--metrics",
      paramLabel = "HOST:PORT",
      description = "Where --watch serves /metrics and /health (default: 127.0.0.1:9464), or off.")
  private @Nullable String metrics;

  @Override
  public Integer call() {
    Settings settings = tableFlags.applyTo(settings());
    if (from != null) {
      settings = settings.with("source", Map.of("path", location(from)));
    }
    settings = interval == null ? settings : settings.with("interval", interval);
    settings = metrics == null ? settings : settings.with("metrics", metrics);
    RunOptions options =
        new RunOptions(dryRun, tables, acceptedLoads, acceptedGaps, truncated, acceptedSources);
    if (watch) {
      return new WatchSession(this::print).run(Varve.open(settings), options).code();
    }
    return finish(Varve.open(settings).run(options));
  }
}
