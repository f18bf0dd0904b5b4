package dev.varve.cli;

import dev.varve.DbtOptions;
import dev.varve.DbtSources;
import dev.varve.ExitStatus;
import dev.varve.Varve;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "dbt",
    description = "Writes the lake's tables as dbt sources, with columns, key tests and freshness.",
    footer = {
      "  varve dbt --lake lake --output models/sources.yml",
      "  varve dbt 'shop.*' --warn-after 2h --error-after 1d"
    })
final class DbtCommand extends LakeCommand {
  @Mixin private TableFilter tables = new TableFilter();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Where the sources go (default: sources.yml).")
  private Path file = Path.of("sources.yml");

  @Mixin private OutputFile output = new OutputFile();

  @Option(
      names = "--database",
      paramLabel = "NAME",
      description = "dbt's name for the catalog (default: that of its profile).")
  private @Nullable String database;

  @Option(
      names = "--warn-after",
      paramLabel = "TIME",
      description = "How long a table may go without a new row (default: 1d), or off.")
  private String warnAfter = "1d";

  @Option(
      names = "--error-after",
      paramLabel = "TIME",
      description = "The same for an error (default: off).")
  private String errorAfter = "off";

  @Override
  public Integer call() {
    DbtOptions options =
        new DbtOptions(
            tables.patterns(),
            database,
            limit("--warn-after", warnAfter),
            limit("--error-after", errorAfter));
    DbtSources sources = Varve.open(settings()).dbt(options);
    if (!output.isPrinted()) {
      output.write(file, sources.yaml(), isOwnFile());
      err()
          .println(
              Terminal.safe(
                  "Wrote %s: %s.".formatted(file, Words.count(sources.tables().size(), "table"))));
    }
    if (json() || output.isPrinted()) {
      out().print(json() ? Json.write(sources) + "\n" : sources.yaml());
    }
    return ExitStatus.DONE.code();
  }

  private static @Nullable Duration limit(String flag, String text) {
    return Names.same(text, "off") ? null : StatusFlags.duration(flag, text);
  }

  private boolean isOwnFile() {
    try (BufferedReader lines = Files.newBufferedReader(file)) {
      return DbtSources.HEADING.equals(lines.readLine());
    } catch (IOException e) {
      return false;
    }
  }
}
