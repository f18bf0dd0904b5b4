package dev.varve.internal.pipeline.source.files;

import dev.varve.VarveException;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.loads.Load;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Judges the files that a table has taken and the source no longer has. When a table is truncated,
 * DMS removes all its files and writes nothing.
 */
final class VanishedFiles {

  private final TableName table;
  private final TableSettings settings;
  private final FileSelection selection;
  private final Set<String> listed;

  /** A stated truncate accounts for all before it, even if it has been retracted since. */
  private final long explainedUpTo;

  private final List<LedgerEntry> gone;

  /** Takes a selection that has been filled, as that finds the files which have only moved. */
  VanishedFiles(
      TableName table,
      TableSettings settings,
      FileSelection selection,
      Set<String> listed,
      List<LedgerEntry> vanished) {
    this.table = table;
    this.settings = settings;
    this.selection = selection;
    this.listed = listed;
    this.explainedUpTo = selection.taken().lastStatedTruncate();
    this.gone =
        vanished.stream()
            .filter(entry -> entry.id() > explainedUpTo)
            .filter(entry -> !selection.taken().retractions().isRetracted(entry))
            .toList();
  }

  /** Whether the table's own files have all gone. Those that it shares lie elsewhere, and stay. */
  boolean areAll() {
    List<LedgerEntry> own =
        gone.stream().filter(entry -> entry.origin().tables().isEmpty()).toList();
    return !own.isEmpty()
        && own.stream().noneMatch(selection::hasFoundAgain)
        && selection.taken().all().stream()
            .filter(entry -> entry.id() > explainedUpTo && entry.origin().tables().isEmpty())
            .noneMatch(entry -> listed.contains(entry.origin().path()));
  }

  boolean haveDmsNames() {
    return gone.stream()
        .filter(entry -> entry.origin().tables().isEmpty())
        .allMatch(
            entry ->
                entry.load() == null
                    ? entry.origin().hasDmsChangeName()
                    : !entry.part().role().export());
  }

  /** When the newest of them was written, going by its contents if they tell. */
  long newest() {
    return gone.stream()
        .mapToLong(
            entry ->
                !entry.contents().dated()
                    ? entry.origin().modified()
                    : entry.load() == null ? entry.contents().end() : entry.part().time())
        .max()
        .orElseThrow();
  }

  VarveException question() {
    return VarveException.failed(
        "All the files that it has taken have vanished from the source (%s), as when DMS meets a"
            + " TRUNCATE. If the table was truncated, run with --truncated %s. If taken files are"
            + " cleared away, set 'vanished: ignore'. If it is being reloaded, it goes on when the"
            + " load comes.",
        paths(gone), table);
  }

  /** The path under which the ledger records a truncate. */
  String truncatePath() {
    Origin last =
        gone.stream()
            .filter(entry -> entry.origin().tables().isEmpty())
            .reduce((older, newer) -> newer)
            .orElseThrow()
            .origin();
    String inTable = TakenFile.of(last, table, settings).inTable();
    return last.path().substring(0, last.path().length() - inTable.length()) + "TRUNCATE";
  }

  /** Reports those that the latest load has not made needless. */
  void note(Optional<Load> latest, Remarks remarks) {
    List<LedgerEntry> missed =
        gone.stream()
            .filter(entry -> !selection.hasFoundAgain(entry))
            .filter(entry -> latest.filter(load -> precedes(entry, load)).isEmpty())
            .toList();
    if (!missed.isEmpty() && !settings.loads().ignoresVanished()) {
      remarks.note(
          "Files taken earlier have vanished from the source (%s). Their rows stay; if the table was truncated, reload it. If taken files are cleared away, set 'vanished: ignore'."
              .formatted(paths(missed)));
    }
  }

  private static boolean precedes(LedgerEntry entry, Load load) {
    return (entry.id() < load.head().id() && !load.parts().contains(entry))
        || (entry.load() == null ? entry.contents().latest() : entry.part().time()) < load.time();
  }

  private static String paths(List<LedgerEntry> entries) {
    return Remarks.some(entries.stream().map(entry -> entry.origin().path()).distinct().toList());
  }
}
