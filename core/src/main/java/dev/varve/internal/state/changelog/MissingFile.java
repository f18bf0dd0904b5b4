package dev.varve.internal.state.changelog;

import static java.util.stream.Collectors.joining;

import dev.varve.VarveException;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Explains a failure to read a table's file: whether the file was lost or the table has since given
 * it up, and what the user should do.
 */
public final class MissingFile {
  private MissingFile() {}

  /** Present if a failure is about a file that is gone, though one of the tables still names it. */
  public static Optional<VarveException> behind(
      RuntimeException failure, Catalog catalog, Supplier<List<TableName>> suspects) {
    if (!StaleRead.isOfSomethingGone(failure)) {
      return Optional.empty();
    }
    String words =
        ExceptionUtils.getThrowableList(failure).stream()
            .map(Throwable::toString)
            .collect(joining(" "));
    for (TableName name : suspects.get()) {
      // The second look rules out a file that was replaced and purged during the first.
      Optional<VarveException> found =
          find(catalog, name, words)
              .flatMap(first -> find(catalog, name, words))
              .map(
                  file ->
                      VarveException.internal(
                          "%s has lost its file %s. %s", name, file, remedy(name)));
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** What to do about a table's missing file. */
  public static String remedy(TableName name) {
    TableName source = Output.HISTORY.sourceOf(name).orElse(name);
    if (Output.CHANGELOG.sourceOf(name).isEmpty() && !name.namespace().equals(TableName.VARVE)) {
      return "Make the table again from its changelog with 'varve rebuild %s'.".formatted(source);
    }
    return "Nothing in the lake can replace it. Restore the file from a backup or an earlier object"
        + " version, or "
        + Output.CHANGELOG
            .sourceOf(name)
            .map(table -> "start again from the source with 'varve drop " + table + "'.")
            .orElse("load the source again into a new lake.");
  }

  private static Optional<FileHandle> find(Catalog catalog, TableName name, String words) {
    try {
      return catalog.load(name).map(Table::files).orElse(List.of()).stream()
          .flatMap(DataFile::withDeadRowFiles)
          .filter(file -> words.contains(FilenameUtils.getName(file.toString())))
          .filter(file -> file.presentBytes().isEmpty())
          .findFirst();
    } catch (RuntimeException e) {
      // The failure that is being explained says more than this one.
      return Optional.empty();
    }
  }
}
