package dev.varve.iceberg;

import static dev.varve.iceberg.MetadataFolder.fileName;
import static dev.varve.iceberg.MetadataFolder.number;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.varve.Recovery;
import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.format.Discrepancy;
import dev.varve.internal.format.Discrepancy.Kind;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** Compares a catalog with the tables' folders, and registers the commits that it lacks. */
final class CatalogRecovery {
  private final CatalogEntries entries;
  private final CatalogSettings settings;
  private final LakeAccess lake;
  private final Set<String> unreadable = new TreeSet<>();

  /**
   * A commit that the catalog lacks.
   *
   * @param registered the metadata file that the catalog has instead, if it has the table at all
   * @param matters false where only another engine's commits are lacking, which may be under way or
   *     have been taken back on purpose
   */
  private record Gap(
      TableIdentifier id, @Nullable String registered, TableMetadata latest, boolean matters) {}

  CatalogRecovery(CatalogEntries entries, CatalogSettings settings, LakeAccess lake) {
    this.entries = entries;
    this.settings = settings;
    this.lake = lake;
  }

  List<Discrepancy> discrepancies(Predicate<TableName> tables) {
    return gaps(tables, false).stream()
        .filter(Gap::matters)
        .map(
            gap ->
                new Discrepancy(name(gap), gap.registered == null ? Kind.MISSING : Kind.OUTDATED))
        .toList();
  }

  /** Safe to repeat after any failure. */
  Recovery recover() {
    // Beside a catalog that is in order, a pending commit has failed or is under way.
    List<Gap> gaps = gaps(table -> true, false).isEmpty() ? List.of() : gaps(table -> true, true);
    gaps.forEach(this::requireInPlace);
    List<String> added = new ArrayList<>();
    List<String> updated = new ArrayList<>();
    for (Gap gap : gaps) {
      entries.register(gap.id, toRegister(gap.latest));
      (gap.registered == null ? added : updated).add(name(gap).toString());
    }
    List<String> notes = new ArrayList<>(abandonedCommits());
    unreadable.forEach(
        file -> notes.add("Passed over " + file + ", which is cut short or damaged."));
    return new Recovery(added, updated, notes);
  }

  /** Names the commits that no table descends from, as after runs on an outdated catalog. */
  private List<String> abandonedCommits() {
    Map<TableIdentifier, String> registered = entries.metadataLocations();
    Map<TableIdentifier, List<TableIdentifier>> byFolder = byFolder(registered);
    List<String> notes = new ArrayList<>();
    try (FileIO io = settings.newFileIo()) {
      for (TableName folder : folders(table -> true)) {
        MetadataFolder files = list(io, folder);
        List<TableMetadata> tables =
            byFolder.getOrDefault(identifier(folder), List.of()).stream()
                .flatMap(id -> files.read(requireNonNull(registered.get(id))).stream())
                .toList();
        files
            .latest(
                files.commits(name -> !tables.isEmpty()).stream()
                    .filter(
                        commit ->
                            tables.stream()
                                .allMatch(table -> files.mayHoldOtherRows(commit, table)))
                    .toList())
            .ifPresent(
                last ->
                    notes.add(
                        ("%s: its folder also holds commits that the table does not descend from,"
                                + " so it may lack their rows. Varve keeps them. To read them,"
                                + " register %s under another name.")
                            .formatted(name(identifier(folder)), last.metadataFileLocation())));
      }
    }
    return notes;
  }

  private List<TableName> folders(Predicate<TableName> tables) {
    return lake.folders().stream()
        .filter(
            folder -> lake.naming().inLake(identifier(folder).namespace().toString()).isPresent())
        .filter(folder -> tables.test(name(identifier(folder))))
        .toList();
  }

  private Map<TableIdentifier, List<TableIdentifier>> byFolder(
      Map<TableIdentifier, String> registered) {
    return registered.keySet().stream()
        .collect(groupingBy(id -> folderOf(id, requireNonNull(registered.get(id)))));
  }

  private List<Gap> gaps(Predicate<TableName> tables, boolean withPending) {
    List<TableName> folders = folders(tables);
    if (folders.isEmpty()) {
      return List.of();
    }
    Map<TableIdentifier, String> before = entries.metadataLocations();
    Map<TableIdentifier, List<TableIdentifier>> byFolder = byFolder(before);
    List<Gap> gaps = new ArrayList<>();
    try (FileIO io = settings.newFileIo()) {
      for (TableName folder : folders) {
        TableIdentifier id = identifier(folder);
        MetadataFolder files = list(io, folder);
        List<TableIdentifier> here = byFolder.getOrDefault(id, List.of());
        for (TableIdentifier table : before.containsKey(id) ? here : concat(here, id)) {
          // A table that was renamed stays in its folder, and Varve then makes a new one there.
          Set<String> others =
              here.stream()
                  .filter(other -> !other.equals(table))
                  .flatMap(other -> files.read(requireNonNull(before.get(other))).stream())
                  .map(TableMetadata::uuid)
                  .collect(toSet());
          Predicate<TableMetadata> counts =
              commit ->
                  !others.contains(commit.uuid()) && (withPending || !files.isPending(commit));
          gap(table, before.get(table), files, counts).ifPresent(gaps::add);
        }
        unreadable.addAll(files.unreadable());
      }
    }
    if (!gaps.isEmpty()) {
      // Another process may have committed since the catalog was read.
      Map<TableIdentifier, String> after = entries.metadataLocations();
      gaps.removeIf(gap -> !Objects.equals(gap.registered, after.get(gap.id)));
    }
    return gaps;
  }

  private Optional<Gap> gap(
      TableIdentifier id,
      @Nullable String registered,
      MetadataFolder files,
      Predicate<TableMetadata> counts) {
    // For a table in order no name has a higher number, and so no file is read.
    long number = registered == null ? -1 : number(registered);
    List<TableMetadata> higher = files.commits(name -> number(name) > number);
    if (higher.isEmpty()) {
      return Optional.empty();
    }
    TableMetadata current = registered == null ? null : files.read(registered).orElse(null);
    if (current != null && !settings.isInLake(current.location())) {
      return Optional.empty();
    }
    Predicate<TableMetadata> later =
        commit -> current == null || MetadataFolder.follows(commit, current);
    return files
        .latest(higher.stream().filter(later.and(counts)).toList())
        .map(
            latest ->
                new Gap(
                    id,
                    registered,
                    latest,
                    current == null
                        || !LastCommit.of(latest).equals(LastCommit.of(current))
                        || current.snapshots().stream().anyMatch(files::isGone)));
  }

  /** Glue's client deletes the file of a commit that fails, so it is given a copy. */
  private String toRegister(TableMetadata commit) {
    String file = commit.metadataFileLocation();
    if (settings.kind() == CatalogSettings.Kind.JDBC) {
      return file;
    }
    String copy =
        file.replace(
            fileName(file),
            String.format(Locale.ROOT, "%05d-%s.metadata.json", number(file), UUID.randomUUID()));
    try (FileIO io = settings.newFileIo()) {
      TableMetadataParser.write(commit, io.newOutputFile(copy));
    }
    return copy;
  }

  private void requireInPlace(Gap gap) {
    if (!settings.isInLake(gap.latest.location())) {
      throw VarveException.failed(
          "%s was written at %s, outside the lake %s. Iceberg records absolute paths, so put the"
              + " lake back there, and recover it then. Nothing has been changed.",
          name(gap), gap.latest.location(), lake.root());
    }
  }

  private MetadataFolder list(FileIO io, TableName table) {
    Location folder = lake.folder(table).child(MetadataFolder.NAME);
    if (folder.isLocal()) {
      // The store would also look up each file's size and time.
      String[] names = folder.path().toFile().list();
      return new MetadataFolder(
          io, LocalFileIO.location(folder.path()), names == null ? List.of() : List.of(names));
    }
    try {
      return new MetadataFolder(
          io,
          folder.text(),
          lake.store().children(folder).files().stream()
              .map(file -> file.location().name())
              .toList());
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + folder, e);
    }
  }

  /** Varve names the folders of Glue's tables, and other catalogs name them after the table. */
  private TableIdentifier identifier(TableName folder) {
    return TableIdentifier.of(
        settings.kind() == CatalogSettings.Kind.GLUE
            ? lake.naming().namespace(folder)
            : folder.namespace(),
        folder.name());
  }

  private TableName name(Gap gap) {
    return name(gap.id);
  }

  private TableName name(TableIdentifier id) {
    String namespace = id.namespace().toString();
    return new TableName(lake.naming().inLake(namespace).orElse(namespace), id.name());
  }

  /** The name for which a table's folder was made. It holds however the lake's path is spelt. */
  private TableIdentifier folderOf(TableIdentifier table, String metadataFile) {
    if (metadataFile.equals(CatalogEntries.UNKNOWN)) {
      return table;
    }
    Location folder = Location.parse(metadataFile).parent().parent();
    return identifier(new TableName(folder.parent().name(), folder.name()));
  }

  private static <T> List<T> concat(List<T> items, T last) {
    return Stream.concat(items.stream(), Stream.of(last)).toList();
  }
}
