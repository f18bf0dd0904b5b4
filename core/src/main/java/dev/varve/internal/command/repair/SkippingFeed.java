package dev.varve.internal.command.repair;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.RetractOptions;
import dev.varve.RunOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.files.FolderSource;
import dev.varve.internal.pipeline.source.files.UntakenFiles;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Retraction;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Adds to a retraction some files that have not been taken. Each gets a ledger entry without rows,
 * which is retracted at once. While it stays so, no run takes that version of the file.
 */
record SkippingFeed(Feed ofTaken, List<UntakenFiles.Found> files, boolean dryRun) implements Feed {
  /** The files that a retraction names in the source, if that is a folder. */
  static List<UntakenFiles.Found> find(
      Config config,
      Session session,
      Catalog catalog,
      TableName table,
      TableSettings settings,
      TableState state,
      RetractOptions options) {
    boolean byPathAlone =
        !options.inputs().isEmpty()
            && options.batches().isEmpty()
            && options.offsets().isEmpty()
            && !options.onlyRejects();
    if (!byPathAlone || options.undo() || !config.hasSourceFolder()) {
      return List.of();
    }
    Location folder = config.sourceFolder();
    // A lake may be corrected on a machine that lacks its source.
    if (folder.isLocal() && !Files.isDirectory(folder.path())) {
      return List.of();
    }
    List<Predicate<String>> patterns = options.inputs().stream().map(InputChoice::matcher).toList();
    try (FolderSource source =
        new FolderSource(
            config, config.tuning(), RunOptions.defaults().withTables(List.of(table.toString())))) {
      return source.untaken(
          session,
          catalog,
          table,
          settings,
          state,
          path -> patterns.stream().anyMatch(pattern -> pattern.test(path)));
    }
  }

  @Override
  public long bytes() {
    return 0;
  }

  @Override
  public BatchReader nextBatch(Session session, TableState state, Remarks remarks) {
    requireUntaken(state);
    Map<String, Long> ids = new LinkedHashMap<>();
    long firstId = LedgerEntry.nextId(state.entries());
    files.forEach(file -> ids.put(file.origin().path(), firstId + ids.size()));
    List<Input> inputs = new ArrayList<>();
    List<InputPart> parts = new ArrayList<>();
    for (UntakenFiles.Found file : files) {
      long id = firstId + inputs.size();
      inputs.add(
          new Input(
              id, file.origin().skipped(requireNonNull(ids.get(file.first()))), null, null, null));
      parts.add(new InputPart(id, id, 0, null, false));
    }
    try (BatchReader reader = ofTaken.nextBatch(session, state, remarks)) {
      Optional.ofNullable(reader.read().retraction()).ifPresent(more -> parts.addAll(more.parts()));
    }
    remarks.note(
        "%s %s, which had not been taken."
            .formatted(
                new Remarks(dryRun).verb("Retracted", "retract"), Remarks.some(ids.keySet())));
    return () ->
        Delivery.of(inputs, Delivery.NOTHING.rows())
            .with(new Retraction(Retraction.Action.RETRACT, parts));
  }

  private void requireUntaken(TableState state) {
    Map<String, Origin.Stamp> stamps =
        files.stream().map(UntakenFiles.Found::origin).collect(toMap(Origin::path, Origin::seen));
    for (LedgerEntry entry : state.counted()) {
      Origin origin = entry.origin();
      if (!entry.unread()
          && !origin.wasSkipped()
          && origin.seen().equals(stamps.get(origin.path()))) {
        throw VarveException.failed(
            "A run has taken %s meanwhile. Retract it again.", origin.path());
      }
    }
  }
}
