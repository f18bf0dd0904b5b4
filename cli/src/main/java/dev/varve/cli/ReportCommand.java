package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.varve.ExitStatus;
import dev.varve.Report;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Json;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description =
        "Writes the status, with plots over time and an estimate of cost, as one HTML page.",
    footer = {
      "  varve report --lake lake",
      "  varve report --lake lake --output week.html --window 7d --max-lag 1h",
      "  varve report --lake lake --core-price 0.03238 --memory-price 0.00356"
    })
final class ReportCommand extends LakeCommand {
  private static final Path DEFAULT_PAGE = Path.of("varve-report.html");

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Where the page goes (default: varve-report.html; with --json, nowhere).")
  private @Nullable Path page;

  @Mixin private StatusFlags flags = new StatusFlags();

  @Override
  public Integer call() {
    Report report = Varve.open(settings()).report(flags.options());
    if (page != null || !json()) {
      write(requireNonNullElse(page, DEFAULT_PAGE), report);
    }
    if (json()) {
      out().println(Json.write(report));
    }
    return ExitStatus.DONE.code();
  }

  private void write(Path file, Report report) {
    try {
      FileUtils.writeStringToFile(file.toFile(), report.html(), UTF_8);
    } catch (IOException e) {
      throw VarveException.failed(
          "Cannot write %s: %s. Choose another --output.", file, VarveException.describe(e));
    }
    err().println(Terminal.safe("Wrote " + file + "."));
  }
}
