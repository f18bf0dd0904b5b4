package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file that a table has taken, as its ledger entry shows it.
 *
 * @param inTable the part of its path below the table's folder
 */
public record TakenFile(Origin origin, String inTable) {

  /** The ledger has the whole path, in which the table's folder is known by its name. */
  public static TakenFile of(Origin origin, TableName table, TableSettings settings) {
    List<String> parts = List.of(origin.path().split("/", -1));
    List<String> folders =
        parts.subList(0, parts.size() - 1).stream().map(TakenFile::letters).toList();
    String own = settings.tree().path("path").asText("").replaceFirst("/+$", "");
    String name = letters(own.isEmpty() ? table.name() : FilenameUtils.getName(own));
    boolean inSchema =
        folders.size() > 1
            && folders.get(1).equals(name)
            && letters(table.namespace()).endsWith(folders.get(0));
    int depth = inSchema ? 2 : folders.indexOf(name) + 1;
    return new TakenFile(origin, String.join("/", parts.subList(depth, parts.size())));
  }

  /** A lake may spell a table's name more plainly than its folder does. */
  private static String letters(String name) {
    return Names.fold(name).replaceAll("[^\\p{L}\\p{N}]", "");
  }

  /** Empty for a file of changes. */
  public Optional<LoadName> loadName(List<PathMatcher> exports) {
    return LoadName.of(origin.path(), inTable, exports);
  }

  /** Whether some patterns give it a role that it has, wherever its table's folder may end. */
  public boolean staysIn(LoadRole role, List<PathMatcher> exports) {
    String path = origin.path();
    return role.export()
        && IntStream.range(0, path.length())
            .filter(i -> i == 0 || path.charAt(i - 1) == '/')
            .mapToObj(i -> LoadName.of(path, path.substring(i), exports))
            .anyMatch(name -> name.filter(own -> own.series().equals(role.series())).isPresent());
  }

  /** The time in its path, if it is a file of changes or has a role in a load. */
  public @Nullable Long time(@Nullable LoadRole role, ZoneId zone) {
    return role == null
        ? NameTime.inName(origin.fileName(), zone)
        : NameTime.ofLoad(inTable, new LoadName(role.lane(), role.series(), 0), zone);
  }

  /**
   * Decodes the file again. Empty if the source no longer has what was taken, or if that cannot be
   * read by itself.
   */
  public Optional<List<Slice>> readAgain(
      Session session, Store store, Location source, Input input, TableSettings settings) {
    if (origin.tables().size() > 1) {
      return Optional.empty();
    }
    Path copy = session.scratch().next(".source");
    try (InputStream in = store.read(source.resolve(origin.path()), 0, origin.seen().bytes())) {
      Files.copy(in, copy);
    } catch (IOException gone) {
      return Optional.empty();
    }
    SourceFile file =
        new SourceFile(
            new DiskLister.InPlace(copy), origin.path(), inTable, origin.seen(), List.of());
    if (!Checksums.compute(file).equals(origin.checksum())) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          new FileDecoder(
                  session, settings, Shortcuts.ALL, TableState.NOTHING, Map.of(), input.id() + 1)
              .decode(List.of(new SelectedFile(input, file)), new Remarks())
              .slices());
    } catch (UnreadableInput byTheseSettings) {
      return Optional.empty();
    }
  }
}
