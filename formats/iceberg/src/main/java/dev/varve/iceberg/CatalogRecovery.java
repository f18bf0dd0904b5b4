package dev.varve.iceberg;

import static dev.varve.iceberg.MetadataFolder.fileName;
import static dev.varve.iceberg.MetadataFolder.number;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.varve.Recovery;
import dev.varve.VarveException;
import dev.varve.internal.format.Discrepancy;
import dev.varve.internal.format.Discrepancy.Kind;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableName;
import java.util.ArrayList;
import java.util.Comparator;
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
    List<TableName> folders = folders(tables);
    if (folders.isEmpty()) {
      return List.of();
    }
    Map<TableIdentifier, String> registered = entries.metadataLocations();
    List<TableName> moved = moved(folders, registered);
    if (!moved.isEmpty()) {
      return moved.stream()
          .map(folder -> new Discrepancy(name(identifier(folder)), Kind.MOVED))
          .toList();
    }
    return gaps(folders, registered, false).stream()
        .filter(Gap::matters)
        .map(
            gap ->
                new Discrepancy(name(gap), gap.registered == null ? Kind.MISSING : Kind.OUTDATED))
        .toList();
  }

  /** Safe to repeat after any failure. */
  Recovery recover() {
    List<TableName> folders = folders(table -> true);
    List<String> notes = new ArrayList<>();
    Set<String> moved = new TreeSet<>();
    moved(folders, entries.metadataLocations())
        .forEach(folder -> moved.add(name(identifier(folder)).toString()));
    try (FileIO io = settings.newFileIo()) {
      notes.addAll(
          new MovedLake(entries, settings, lake, io)
              .rewrite(folders, folder -> moved.add(name(identifier(folder)).toString())));
    }
    Map<TableIdentifier, String> registered = entries.metadataLocations();
    // Beside a catalog that is in order, a pending commit has failed or is under way.
    List<Gap> gaps =
        gaps(folders, registered, false).isEmpty()
            ? new ArrayList<>()
            : gaps(folders, registered, true);
    gaps.forEach(this::requireInPlace);
    // Until the ledger is in place, other commands see that the work is unfinished.
    gaps.sort(Comparator.comparing(gap -> name(gap).equals(TableName.LEDGER)));
    List<String> added = new ArrayList<>();
    List<String> updated = new ArrayList<>();
    for (Gap gap : gaps) {
      entries.register(gap.id, toRegister(gap.latest));
      if (!moved.contains(name(gap).toString())) {
        (gap.registered == null ? added : updated).add(name(gap).toString());
      }
    }
    notes.addAll(abandonedCommits());
    unreadable.forEach(
        file -> notes.add("Passed over " + file + ", which is cut short or damaged."));
    return new Recovery(added, updated, List.copyOf(moved), notes);
  }

  private List<TableName> moved(List<TableName> folders, Map<TableIdentifier, String> registered) {
    Map<TableIdentifier, List<TableIdentifier>> byFolder = byFolder(registered);
    try (FileIO io = settings.newFileIo()) {
      MovedLake movedLake = new MovedLake(entries, settings, lake, io);
      return folders.stream()
          .filter(
              folder ->
                  movedLake.holdsMovedTable(
                      folder,
                      byFolder.getOrDefault(identifier(folder), List.of()).stream()
                          .map(registered::get)
                          .toList()))
          .toList();
    }
  }

  /** Names the commits that no table descends from, as after runs on an outdated catalog. */
  private List<String> abandonedCommits() {
    Map<TableIdentifier, String> registered = entries.metadataLocations();
    Map<TableIdentifier, List<TableIdentifier>> byFolder = byFolder(registered);
    List<String> notes = new ArrayList<>();
    try (FileIO io = settings.newFileIo()) {
      for (TableName folder : folders(table -> true)) {
        MetadataFolder files = MetadataFolder.list(lake, io, folder);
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
        .collect(groupingBy(id -> folderOf(requireNonNull(registered.get(id)))));
  }

  private List<Gap> gaps(
      List<TableName> folders, Map<TableIdentifier, String> before, boolean withPending) {
    Map<TableIdentifier, List<TableIdentifier>> byFolder = byFolder(before);
    List<Gap> gaps = new ArrayList<>();
    try (FileIO io = settings.newFileIo()) {
      for (TableName folder : folders) {
        TableIdentifier id = identifier(folder);
        MetadataFolder files = MetadataFolder.list(lake, io, folder);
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
    // One that was dropped and made anew has begun again from 0.
    long number = registered == null || !files.has(registered) ? -1 : number(registered);
    boolean moved = registered != null && MovedLake.pointsElsewhere(lake, registered);
    List<TableMetadata> higher = files.commits(name -> number(name) > number);
    if (higher.isEmpty() && !moved) {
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
        .or(() -> Optional.ofNullable(moved ? current : null))
        .map(
            latest ->
                new Gap(
                    id,
                    registered,
                    latest,
                    current == null
                        || moved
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
          "%s was written at %s, outside the lake %s, and under another name. Give its folder that"
              + " name again, or move it out of the lake.",
          name(gap), gap.latest.location(), lake.root());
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
  private TableIdentifier folderOf(String metadataFile) {
    return identifier(MovedLake.folderOf(metadataFile));
  }

  private static <T> List<T> concat(List<T> items, T last) {
    return Stream.concat(items.stream(), Stream.of(last)).toList();
  }
}
