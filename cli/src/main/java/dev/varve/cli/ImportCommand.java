package dev.varve.cli;

import dev.varve.ImportOptions;
import dev.varve.Varve;
import dev.varve.VarveException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = "Takes another pipeline's SCD2 history of a table as old changes.",
    footer = {
      "  varve import orders snapshot.csv --valid-from dbt_valid_from --valid-to dbt_valid_to",
      "  varve import orders s3://bucket/export --valid-from since --valid-to until --dry-run",
      "  varve retract orders import:snapshot.csv      (takes it back)"
    })
final class ImportCommand extends LakeCommand {
  @Parameters(
      index = "0",
      paramLabel = "TABLE",
      description = "Needs its namespace if the lake has yet to get it.")
  private String table = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "FILE",
      description = "CSV or Parquet files, or folders of them, here or in S3.")
  private List<String> files = new ArrayList<>();

  @Option(
      names = "--valid-from",
      required = true,
      paramLabel = "COLUMN",
      description = "When a version began.")
  private String validFrom = "";

  @Option(
      names = "--valid-to",
      required = true,
      paramLabel = "COLUMN",
      description = "When it ended. NULL or a time in the future means that it is open.")
  private String validTo = "";

  @Option(
      names = "--end-gap",
      paramLabel = "DURATION",
      description = "How long before the next version one ends: 0, or such as 1ms, 1s or 1d.")
  private @Nullable String endGap;

  @Option(
      names = "--deleted",
      paramLabel = "COLUMN",
      description = "Is true in rows that stand for a delete.")
  private @Nullable String deleted;

  @Option(
      names = "--exclude-columns",
      paramLabel = "COLUMN",
      split = ",",
      description = "Names or patterns of columns that are not the source's data.")
  private List<String> excluded = new ArrayList<>();

  @Option(
      names = "--valid-zone",
      paramLabel = "ZONE",
      description = "The time zone of starts and ends (default: the table's).")
  private @Nullable String zone;

  @Option(names = "--dry-run", description = "Show what would change, and write nothing.")
  private boolean dryRun;

  @Mixin private TableFlags tableFlags = new TableFlags();

  @Override
  public Integer call() {
    ImportOptions options =
        new ImportOptions(
            files,
            validFrom,
            validTo,
            endGap == null ? null : StatusFlags.duration("--end-gap", endGap),
            deleted,
            excluded,
            zone == null ? null : zone(zone),
            dryRun);
    return finish(Varve.open(tableFlags.applyTo(settings())).importHistory(table, options));
  }

  private static ZoneId zone(String text) {
    try {
      return ZoneId.of(text);
    } catch (DateTimeException e) {
      throw VarveException.wrongSettings(
          "--valid-zone cannot be '%s'. Write a zone such as UTC, Europe/Berlin or +02:00.", text);
    }
  }
}
