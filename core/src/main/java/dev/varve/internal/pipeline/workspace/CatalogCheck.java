package dev.varve.internal.pipeline.workspace;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Discrepancy;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.drops.Drops;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.expiries.Expiries;
import java.util.List;
import java.util.function.Predicate;

/**
 * Refuses a lake whose catalog was lost, or put back from an older copy. Reading it would give old
 * rows, and writing to it would abandon the newer ones. It also refuses a lake that was moved or
 * copied, whose tables would read and write the original's files.
 */
final class CatalogCheck {
  private CatalogCheck() {}

  static void requireCurrent(Catalog catalog, Location lake, Predicate<TableName> tables) {
    List<Discrepancy> found = catalog.needsChecking() ? catalog.discrepancies(tables) : List.of();
    // It is asked again, since another process may have been making the lake meanwhile.
    if (found.isEmpty() || !catalog.needsChecking()) {
      return;
    }
    List<String> moved = names(found, table -> table.kind() == Discrepancy.Kind.MOVED);
    if (!moved.isEmpty()) {
      throw VarveException.failed(
          "The lake %s was moved or copied, and its tables still name the files of the old place:"
              + " %s. Run 'varve recover' to rewrite their paths. Nothing has been changed.",
          lake, Remarks.some(moved));
    }
    List<String> outdated = names(found, table -> table.kind() == Discrepancy.Kind.OUTDATED);
    if (!outdated.isEmpty()) {
      throw VarveException.internal(
          "The catalog of %s is older than its tables: it lacks the latest commits to %s. Run"
              + " 'varve recover' to bring it up to date. Nothing has been changed.",
          lake, Remarks.some(outdated));
    }
    List<String> missing = names(found, table -> cannotBeMadeAgain(table.table(), catalog));
    if (!missing.isEmpty()) {
      throw VarveException.internal(
          "The catalog of %s lacks tables that lie in its folders: %s. Run 'varve recover' to list"
              + " them again. If a table is meant to go, 'varve drop' then removes it with its"
              + " files. Nothing has been changed.",
          lake, Remarks.some(missing));
    }
  }

  /** A mirror or history that someone has dropped is simply derived again. */
  private static boolean cannotBeMadeAgain(TableName table, Catalog catalog) {
    if (table.equals(TableName.LEDGER)) {
      // Without a changelog it is from a first run that failed.
      return catalog.tables().stream()
          .anyMatch(name -> Output.CHANGELOG.sourceOf(name).isPresent());
    }
    return Output.CHANGELOG.sourceOf(table).isPresent()
        || table.equals(Erasures.NAME)
        || table.equals(Expiries.NAME)
        || table.equals(Drops.NAME);
  }

  private static List<String> names(List<Discrepancy> found, Predicate<Discrepancy> test) {
    return found.stream().filter(test).map(table -> table.table().toString()).toList();
  }
}
