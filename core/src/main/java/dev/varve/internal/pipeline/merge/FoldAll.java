package dev.varve.internal.pipeline.merge;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.util.Words;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.state.changelog.TableLog;
import java.util.List;

/** The plain plan: folds every event of every key, and writes what differs from the tables. */
record FoldAll(Reason reason) implements MergePlan {

  /** Why no shorter way was taken. */
  enum Reason {
    NO_LOAD_TO_COPY("there is no sole load to copy"),
    SMALL_LOAD("the load is small"),
    REWRITE("all rows are written again"),
    PAST_ALTERED("a truncate, or a load that is late or has changed, alters the past"),
    SHORTCUT_OFF("a shortcut is turned off");

    private final String words;

    Reason(String words) {
      this.words = words;
    }
  }

  @Override
  public Outcome run(Merge merge) {
    TableLog log = merge.log();
    OutputTable basis = merge.basis();
    boolean rewrite = reason == Reason.REWRITE;
    List<DataFile> files = rewrite ? requireNonNull(basis.base()).files() : basis.files(List.of());
    Merge.Folded folded =
        merge.fold(
            FoldInput.ofAllEvents(
                merge.events().of(log.entries()),
                rewrite ? basis.oldRows() : basis.rows(files, List.of()),
                merge.linkedKeys(),
                TableLog.storedRows(log.entries())
                    + DataFile.rows(files)
                    + merge
                        .restated()
                        .map(
                            load -> TableLog.rows(load.parts()) - TableLog.storedRows(load.parts()))
                        .orElse(0L)));
    return new Outcome(
        merge.write(folded.changes(), files, List.of()),
        "fold all events of %s into %s, since %s"
            .formatted(Words.count(folded.keys(), "key"), merge.tableWords(), reason.words));
  }
}
