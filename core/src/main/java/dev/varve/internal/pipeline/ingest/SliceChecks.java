package dev.varve.internal.pipeline.ingest;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.StampLimit;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks all the slices of a batch together, so that every file's problem is found at once. */
record SliceChecks(
    Session session,
    TableSettings settings,
    List<LedgerEntry> taken,
    StampLimit limit,
    Remarks remarks) {
  /** The slice is null if it is unreadable. */
  private record Result(
      @Nullable CheckedSlice slice, Map<String, String> unreadable, Remarks remarks)
      implements Serializable {}

  List<CheckedSlice> check(DecodedRows rows, Schema schema) {
    TableSettings rules = settings;
    StampLimit latest = limit;
    List<Result> results =
        TaskRunner.of(session)
            .map(
                "checking",
                rows.slices().stream()
                    .flatMap(slice -> ImportedSlice.apart(slice).stream())
                    .toList(),
                slice -> slice.rows().size(),
                (task, slice) -> {
                  Remarks own = new Remarks();
                  try {
                    Slice typed =
                        ImportedSlice.of(slice)
                            .map(versions -> versions.inTypesOf(task, schema, rules))
                            .orElse(slice);
                    return new Result(
                        CheckedSlice.of(task, typed, rules, schema, latest, own), Map.of(), own);
                  } catch (UnreadableInput e) {
                    return new Result(null, e.reasons(), own);
                  }
                });
    List<CheckedSlice> checked = new ArrayList<>();
    Map<String, String> unreadable = new TreeMap<>();
    for (Result result : results) {
      Optional.ofNullable(result.slice).ifPresent(checked::add);
      unreadable.putAll(result.unreadable);
      remarks.addAll(result.remarks);
    }
    if (!unreadable.isEmpty()) {
      throw new UnreadableInput(unreadable);
    }
    if (fromSource().noneMatch(LedgerEntry::holdsChanges)) {
      List<CheckedSlice> own = checked.stream().filter(each -> !each.slice().isImport()).toList();
      requireOrderColumn(own, "time", settings.capture().time(), CheckedSlice::hasTime);
      requireOrderColumn(
          own,
          "sequence",
          settings.capture().sequence().stream().findFirst().orElse(null),
          CheckedSlice::hasSequence);
    }
    return StampRecord.reconciled(checked);
  }

  private Stream<LedgerEntry> fromSource() {
    return taken.stream().filter(entry -> !entry.origin().isImport());
  }

  /** A misspelt name would leave the changes in the wrong order without a word. */
  private void requireOrderColumn(
      List<CheckedSlice> slices,
      String setting,
      @Nullable String column,
      Predicate<CheckedSlice> has) {
    if (column == null || slices.stream().anyMatch(has)) {
      return;
    }
    for (CheckedSlice checked : slices) {
      Slice slice = checked.slice();
      String problem =
          "%s has no column '%s', which '%s' names.%s"
              .formatted(
                  slice.where(),
                  column,
                  setting,
                  Names.suggestion(column, Field.names(slice.fields())));
      if (!slice.isLoad()
          && !slice.isEvents()
          && slice.inputs().stream().anyMatch(input -> input.named() == null)
          && fromSource().noneMatch(entry -> entry.contents().dated())) {
        throw VarveException.failed("%s Correct or remove the setting.", problem);
      }
      if (slice.form() != Slice.Form.REPLAYED && (!slice.isLoad() || setting.equals("time"))) {
        remarks.note(problem);
      }
    }
  }
}
