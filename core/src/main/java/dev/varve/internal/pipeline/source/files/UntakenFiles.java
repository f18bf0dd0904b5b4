package dev.varve.internal.pipeline.source.files;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A table's files that are in the source, but that no run has taken as they are now. */
public final class UntakenFiles {
  /**
   * A file to be retracted without being read.
   *
   * @param first the path of the file that would begin its load, or else its own
   */
  public record Found(Origin origin, String first) {}

  private final FileSelection selection;
  private final List<SourceFile> files;
  private final List<LedgerEntry> vanished;
  private final Map<SourceFile, LoadName> loadNames = new HashMap<>();

  UntakenFiles(FileSelection selection, List<SourceFile> files, TableSettings settings) {
    this.selection = selection;
    this.files = files;
    this.vanished =
        selection.taken().vanished(files.stream().map(SourceFile::path).collect(toSet()));
    List<PathMatcher> exports = settings.loads().matchers();
    files.forEach(file -> file.loadName(exports).ifPresent(name -> loadNames.put(file, name)));
  }

  /**
   * Those that are named, and the other parts of an export or of a load whose first part is named.
   */
  List<Found> named(Predicate<String> paths) {
    List<Found> found = new ArrayList<>();
    for (SourceFile file : files) {
      if (paths.test(file.path())
          && !loadNames.containsKey(file)
          && isNew(file)
          && !hasMoved(file)) {
        found.add(new Found(originOf(file), file.path()));
      }
    }
    for (LoadFileSet set : LoadFileSet.of(loadNames)) {
      // A part that was written again unchanged belongs to a new load if any other part is new.
      List<SourceFile> written =
          set.files().stream().filter(file -> !selection.isUntouched(file)).toList();
      if (written.stream().map(SourceFile::path).noneMatch(paths)
          || written.stream().noneMatch(this::isNew)) {
        continue;
      }
      Optional<SourceFile> first =
          written.stream()
              .filter(file -> set.mayBegin(file) && paths.test(file.path()))
              .findFirst();
      for (SourceFile file : written) {
        if (first.isPresent() || paths.test(file.path())) {
          found.add(new Found(originOf(file), first.orElse(file).path()));
        }
      }
    }
    return found;
  }

  private boolean isNew(SourceFile file) {
    return !selection.isUntouched(file) && selection.repeated(file).isEmpty();
  }

  private boolean hasMoved(SourceFile file) {
    return vanished.stream()
        .anyMatch(
            entry ->
                entry.contents().dated()
                    && entry.origin().fileName().equals(file.name())
                    && selection.hasContents(file, entry));
  }

  private Origin originOf(SourceFile file) {
    Origin origin = selection.originOf(file, false);
    file.handle().release();
    return origin;
  }
}
