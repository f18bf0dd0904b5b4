package dev.varve.internal.command.imports;

import static java.util.Objects.requireNonNullElse;

import dev.varve.ImportOptions;
import dev.varve.RunReport;
import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.run.Rounds;
import dev.varve.internal.pipeline.run.TableProgress;
import dev.varve.internal.pipeline.run.TableRequest;
import dev.varve.internal.pipeline.run.Waves;
import dev.varve.internal.pipeline.source.files.ImportFeed;
import dev.varve.internal.pipeline.source.files.ImportFiles;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.TableNames;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.ledger.ImportMark;
import dev.varve.internal.state.ledger.Retractions;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** The {@code import} command: a run of one table, whose input is the files that it is given. */
public final class ImportHistory {
  private static final Duration LONGEST_GAP = Duration.ofDays(1);

  private final Config config;
  private final ImportOptions options;

  private ImportHistory(Config config, ImportOptions options) {
    this.config = config;
    this.options = options;
  }

  public static RunReport execute(Config config, String table, ImportOptions options) {
    return new ImportHistory(config, options).into(table);
  }

  private RunReport into(String name) {
    long start = System.nanoTime();
    checkOptions();
    ImportFiles files = ImportFiles.of(options.files());
    requireOutsideSource(files);
    return Workspace.with(
        config,
        options.dryRun(),
        workspace -> {
          TableName table = choose(workspace.sourceTables(), name);
          ChangelogMarker state = OutputTables.load(workspace.catalog(), table).state();
          TableSettings settings =
              state == null ? config.table(table) : config.tableOver(table, state.settings());
          TableSettings keyed =
              state == null
                  ? settings
                  : settings.orKey(state.known(List.of(), Retractions.NONE).messageKey());
          if (keyed.key().isEmpty()) {
            throw VarveException.wrongSettings(
                "%s has no key, and only a key can have versions. Name its columns with --key or"
                    + " 'key'.",
                table);
          }
          TableRequest request =
              new TableRequest(
                  table,
                  new ImportFeed(
                      files,
                      mark(keyed),
                      keyed,
                      workspace.tuning().shortcuts(),
                      this::requireColumns),
                  now -> Optional.of(settings),
                  state == null ? null : state.source(),
                  before -> false,
                  false,
                  Micros.now());
          TableProgress progress = new TableProgress(request, config.failures());
          try (Waves waves = new Waves(workspace, options.dryRun())) {
            waves.run(List.of(progress));
          }
          return new RunReport(
              options.dryRun(), Rounds.secondsSince(start), List.of(progress.report()), List.of());
        });
  }

  private void checkOptions() {
    Duration gap = options.endGap();
    if (options.files().isEmpty()) {
      throw VarveException.wrongSettings("Name the files or folders to import.");
    }
    if (Names.same(options.validFrom(), options.validTo())) {
      throw VarveException.wrongSettings(
          "--valid-from and --valid-to must name two columns, and not both '%s'.",
          options.validTo());
    }
    if (gap != null && (gap.isNegative() || gap.compareTo(LONGEST_GAP) > 0)) {
      throw VarveException.wrongSettings("--end-gap must be from 0 to 1d.");
    }
  }

  private void requireOutsideSource(ImportFiles files) {
    List<Location> folders = new ArrayList<>(config.tableFolders().values());
    if (config.source().isSet() && config.sourceKind().equals("path")) {
      folders.add(config.sourceFolder());
    }
    for (Location folder : folders) {
      files
          .firstIn(folder)
          .ifPresent(
              file -> {
                throw VarveException.wrongSettings(
                    "%s lies in the source, where a run would take it for changes. Move it out of"
                        + " %s.",
                    file, folder);
              });
    }
  }

  /** Beside other tables, a new one needs its namespace, so that a slip does not start one. */
  private TableName choose(List<TableName> inLake, String name) {
    List<TableName> named =
        config.namedTables().stream()
            .filter(full -> full.contains("."))
            .map(TableName::parse)
            .map(config.naming()::table)
            .toList();
    for (List<TableName> known : List.of(inLake, named)) {
      if (known.stream()
          .anyMatch(
              table -> Names.same(table.toString(), name) || Names.same(table.name(), name))) {
        return TableChoice.one(known, name);
      }
    }
    TableName table = config.naming().table(TableName.parse(name));
    if (!inLake.isEmpty() && !name.contains(".")) {
      throw VarveException.wrongSettings(
          "%s To start a new table, name it with its namespace, such as %s.",
          TableName.unknown(name, inLake).getMessage(), table);
    }
    TableNames.unfit(table)
        .ifPresent(
            reason -> {
              throw VarveException.wrongSettings("Cannot import into '%s'. %s", name, reason);
            });
    return table;
  }

  private ImportMark mark(TableSettings settings) {
    KnownPipeline known = KnownPipeline.of(options.validFrom());
    Duration gap = options.endGap() != null ? options.endGap() : known.endGap();
    ZoneId zone =
        requireNonNullElse(
            options.zone(), requireNonNullElse(known.zone(), settings.capture().zone()));
    return new ImportMark(
        0,
        options.validFrom(),
        options.validTo(),
        zone.getId(),
        gap == null ? null : Micros.of(gap),
        options.deleted() != null ? options.deleted() : known.deleted(),
        Stream.concat(known.bookkeeping().stream(), options.excludedColumns().stream()).toList());
  }

  private void requireColumns(List<String> columns) {
    requireColumn("--valid-from", options.validFrom(), columns, Names::same);
    requireColumn("--valid-to", options.validTo(), columns, Names::same);
    Optional.ofNullable(options.deleted())
        .ifPresent(name -> requireColumn("--deleted", name, columns, Names::same));
    options
        .excludedColumns()
        .forEach(
            pattern -> requireColumn("--exclude-columns", pattern, columns, ImportMark::matches));
  }

  private static void requireColumn(
      String flag, String name, List<String> columns, BiPredicate<String, String> fits) {
    if (columns.stream().noneMatch(column -> fits.test(name, column))) {
      throw VarveException.wrongSettings(
          "%s names '%s', but the files have no such column.%s Their columns are %s.",
          flag, name, Names.suggestion(name, columns), String.join(", ", columns));
    }
  }
}
