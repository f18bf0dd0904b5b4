package dev.varve.internal.pipeline.source.files;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.InputProblem;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.ImportMark;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The files of an import that a table lacks. They make one batch, since a key's versions may lie in
 * any of them, and so one that cannot be read stops them all.
 */
public final class ImportFeed implements Feed {
  private static final SharedFiles.Table NOTHING_SHARED =
      new SharedFiles.Table() {
        @Override
        public Share shareOf(SourceFile file) {
          throw new IllegalStateException(file.path() + " is for one table");
        }

        @Override
        public void decoded(Collection<String> paths) {}

        @Override
        public boolean refutesGuess(Collection<String> paths) {
          return false;
        }
      };

  private final List<SourceFile> files;
  private final ImportMark mark;
  private final TableSettings settings;
  private final Shortcuts shortcuts;
  private final Consumer<List<String>> columnCheck;

  /** {@code columnCheck} is given the names of all the files' columns, and may throw. */
  public ImportFeed(
      ImportFiles files,
      ImportMark mark,
      TableSettings settings,
      Shortcuts shortcuts,
      Consumer<List<String>> columnCheck) {
    this.files = files.files();
    this.mark = mark;
    // Another tool wrote these files, so the source's dialect and layout say nothing about them.
    ObjectNode tree = settings.tree().deepCopy();
    tree.remove(List.of("delimiter", "encoding", "columns"));
    this.settings = TableSettings.of(new SettingsNode("", tree));
    this.shortcuts = shortcuts;
    this.columnCheck = columnCheck;
  }

  @Override
  public long bytes() {
    return files.stream().mapToLong(file -> file.stamp().bytes()).sum();
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    Checksums checksums = new Checksums(session);
    checksums.prefetch(session, files.stream());
    List<SelectedFile> selected = select(table, checksums, remarks);
    DecodingStage decoding =
        new DecodingStage(session, settings, shortcuts, NOTHING_SHARED, checksums);
    return new BatchReader() {
      @Override
      public Delivery read() {
        long freeId = LedgerEntry.nextId(table.entries()) + selected.size();
        DecodedRows rows = decoding.decode(selected, table, freeId, remarks);
        requireTables(rows);
        if (!selected.isEmpty()
            && rows.rowsRead().values().stream().allMatch(count -> count == 0)) {
          throw VarveException.failed(
              "Found no rows in %s. Nothing was imported.",
              Remarks.some(selected.stream().map(each -> each.file().path()).toList()));
        }
        return Delivery.of(selected.stream().map(SelectedFile::input).toList(), rows);
      }

      @Override
      public void setAside(InputProblem problem) {
        throw problem instanceof UnreadableInput unreadable ? refusal(unreadable) : problem;
      }

      @Override
      public boolean setAsideDamaged() {
        Map<String, String> damaged = decoding.findDamaged(selected);
        if (!damaged.isEmpty()) {
          throw refusal(new UnreadableInput(damaged));
        }
        return false;
      }

      /** A copy from a bucket is of the version that was listed, or it fails. */
      @Override
      public boolean setAsideChanged() {
        for (SelectedFile each : selected) {
          if (each.file().handle() instanceof DiskLister.InPlace && !each.file().isUnchanged()) {
            throw refusal(
                UnreadableInput.all(List.of(each.input()), "it changed while it was being read"));
          }
        }
        return false;
      }
    };
  }

  /** Contents that count already are not taken again, under any name. */
  private List<SelectedFile> select(TableState table, Checksums checksums, Remarks remarks) {
    Set<String> known = new HashSet<>();
    table.counted().stream()
        .filter(entry -> entry.origin().isImport())
        .forEach(entry -> known.add(entry.origin().checksum()));
    ImportMark own = mark.beginningAt(LedgerEntry.nextId(table.entries()));
    List<SelectedFile> selected = new ArrayList<>();
    List<String> repeated = new ArrayList<>();
    for (SourceFile file : files) {
      String checksum = checksums.of(file);
      if (checksum.isEmpty() || known.add(checksum)) {
        Origin origin = Origin.ofImport(file.path(), file.stamp(), checksum, own);
        selected.add(
            new SelectedFile(
                new Input(own.firstInput() + selected.size(), origin, null, null, null), file));
      } else {
        repeated.add(file.path());
      }
    }
    if (!repeated.isEmpty()) {
      remarks.note(
          "Passed over %s, whose contents have been imported already. To import them in another way, retract them first."
              .formatted(Remarks.some(repeated)));
    }
    return selected;
  }

  private void requireTables(DecodedRows rows) {
    for (Slice slice : rows.slices()) {
      if (slice.isEvents()) {
        throw UnreadableInput.all(slice.inputs(), "it is neither CSV nor Parquet");
      }
    }
    if (!rows.slices().isEmpty()) {
      columnCheck.accept(
          rows.slices().stream()
              .flatMap(slice -> Field.names(slice.fields()).stream())
              .distinct()
              .toList());
    }
  }

  private static VarveException refusal(UnreadableInput problem) {
    return VarveException.failed("Cannot read %s. Nothing was imported.", problem.summary());
  }
}
