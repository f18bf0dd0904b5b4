package dev.varve.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.Draft;
import dev.varve.ExitStatus;
import dev.varve.InitOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Words;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "init",
    description = "Looks at a source, and writes a commented varve.yaml for it.",
    footer = {
      "  varve init --from raw",
      "  varve init --from raw --schema schema.sql",
      "  varve init --from s3://raw/dms --lake s3://lake/tables --glue shop_raw"
    })
final class InitCommand implements Callable<Integer> {
  private static final int SHOWN_TABLES = 10;

  @Spec private @Nullable CommandSpec spec;

  @Option(names = "--from", paramLabel = "FOLDER", description = "Where the change files are.")
  private @Nullable String from;

  @Option(
      names = "--lake",
      paramLabel = "FOLDER",
      description = "Where the tables will be (default: lake, beside the settings).")
  private @Nullable String lake;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "Table format (default: iceberg).")
  private @Nullable String format;

  @Option(
      names = "--schema",
      paramLabel = "FILE",
      description = "A SQL dump, DMS table definitions or saved Glue tables. Can be repeated.")
  private List<Path> schemas = new ArrayList<>();

  @Option(
      names = "--glue",
      split = ",",
      paramLabel = "DATABASE",
      description = "A Glue database whose tables describe the files.")
  private List<String> glueDatabases = new ArrayList<>();

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description = "The settings file to write (default: ./varve.yaml).")
  private String target = "varve.yaml";

  @Mixin private OutputFile output = new OutputFile();

  @Option(names = "--memory", paramLabel = "SIZE", description = "For the whole process.")
  private @Nullable String memory;

  @Option(names = "--json", description = "Report as JSON on standard output.")
  private boolean json;

  @Override
  public Integer call() {
    if (target.contains("://")) {
      throw VarveException.wrongSettings("init writes a local file. Copy it to %s later.", target);
    }
    Path file = Path.of(target);
    output.requireFree(file);
    Path folder = requireNonNullElse(file.toAbsolutePath().getParent(), file);
    Draft draft =
        Varve.open(settings(folder)).init(new InitOptions(schemas, glueDatabases, folder));
    CommandLine command = requireNonNull(spec).commandLine();
    if (!output.isPrinted()) {
      output.write(file, draft.yaml(), false);
    }
    summarise(draft, command.getErr());
    if (json || output.isPrinted()) {
      command.getOut().print(json ? Json.write(draft) + "\n" : draft.yaml());
    }
    return ExitStatus.DONE.code();
  }

  private Settings settings(Path folder) {
    Settings settings = Settings.empty().lake(folder.resolve("lake"));
    if (format != null) {
      settings = settings.with("lake.format", format);
    }
    settings = from == null ? settings : settings.with("source.path", LakeCommand.location(from));
    settings = lake == null ? settings : settings.with("lake.path", LakeCommand.location(lake));
    return memory == null ? settings : settings.with("memory", memory);
  }

  private void summarise(Draft draft, PrintWriter err) {
    draft.warnings().forEach(warning -> err.println(Terminal.safe(warning)));
    List<String> open =
        draft.tables().stream()
            .filter(table -> !table.todo().isEmpty())
            .map(table -> table.name() + ": " + table.todo().get(0))
            .toList();
    Words.first(SHOWN_TABLES, open).forEach(line -> err.println(Terminal.safe(line)));
    List<String> personal =
        draft.tables().stream()
            .filter(table -> !table.personalColumns().isEmpty())
            .map(
                table ->
                    "%s: these columns look personal: %s."
                        .formatted(table.name(), String.join(", ", table.personalColumns())))
            .toList();
    Words.first(SHOWN_TABLES, personal).forEach(line -> err.println(Terminal.safe(line)));
    if (!personal.isEmpty()) {
      err.println(
          "To keep them out of the lake, set exclude_columns or hash_columns. The draft has both as"
              + " comments.");
    }
    err.printf(
        "%s %s, %s.%n",
        output.isPrinted() ? "Found" : "Wrote " + Terminal.safe(target) + ":",
        Words.count(draft.tables().size(), "table"),
        open.isEmpty() ? "ready to run" : open.size() + " of them with a TODO");
  }
}
