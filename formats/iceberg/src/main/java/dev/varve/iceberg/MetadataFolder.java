package dev.varve.iceberg;

import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.core.JacksonException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableName;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;

/**
 * A listing of a table's {@code metadata} folder, and what it shows without asking a catalog. Each
 * metadata file is one commit. The folder can also hold commits that failed, and those of earlier
 * tables of the same name.
 */
final class MetadataFolder {
  static final String NAME = "metadata";

  private static final String SUFFIX = ".metadata.json";
  private static final Pattern NUMBERED = Pattern.compile("(\\d{1,18})-.*");

  private final FileIO io;
  private final String location;
  private final Set<String> names;
  private final List<String> unreadable = new ArrayList<>();

  MetadataFolder(FileIO io, String location, Collection<String> names) {
    this.io = io;
    this.location = location;
    this.names = Set.copyOf(names);
  }

  /** That of one of a lake's folders. */
  static MetadataFolder list(LakeAccess lake, FileIO io, TableName table) {
    Location folder = lake.folder(table).child(NAME);
    if (folder.isLocal()) {
      // The store would also look up each file's size and time.
      String[] names = folder.path().toFile().list();
      return new MetadataFolder(
          io, LocalFileIO.location(folder), names == null ? List.of() : List.of(names));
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

  static String fileName(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  static boolean isCommit(String location) {
    return location.endsWith(SUFFIX);
  }

  /** Catalogs number a table's metadata files from 0. A name without a number gives -1. */
  static long number(String location) {
    Matcher name = NUMBERED.matcher(fileName(location));
    return name.matches() ? Long.parseLong(name.group(1)) : -1;
  }

  static long number(TableMetadata commit) {
    return number(commit.metadataFileLocation());
  }

  boolean has(String file) {
    return names.contains(fileName(file));
  }

  boolean hasCommits() {
    return names.stream().anyMatch(MetadataFolder::isCommit);
  }

  /** The commit with the highest number that can be read. */
  Optional<TableMetadata> highest() {
    return names.stream()
        .filter(MetadataFolder::isCommit)
        .sorted(Comparator.<String>comparingLong(MetadataFolder::number).reversed())
        .map(this::read)
        .flatMap(Optional::stream)
        .findFirst();
  }

  /** The commits whose file names pass a test, as far as they can be read. */
  List<TableMetadata> commits(Predicate<String> test) {
    return names.stream()
        .filter(name -> isCommit(name) && test.test(name))
        .sorted()
        .flatMap(name -> read(name).stream())
        .toList();
  }

  /** Empty for a file that is torn, or has gone since the listing. */
  Optional<TableMetadata> read(String file) {
    String whole = location + "/" + fileName(file);
    try {
      return Optional.of(TableMetadataParser.read(io, whole));
    } catch (NotFoundException e) {
      return Optional.empty();
    } catch (RuntimeException e) {
      // A store that fails must not pass for a file that is torn.
      if (e instanceof IllegalArgumentException
          || ExceptionUtils.indexOfType(e, JacksonException.class) >= 0
          || ExceptionUtils.indexOfType(e, EOFException.class) >= 0) {
        unreadable.add(whole);
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The files that {@link #read} has found torn. */
  List<String> unreadable() {
    return unreadable.stream().distinct().toList();
  }

  /** Whether the commit's writer has not seen the catalog take it. It may be under way still. */
  boolean isPending(TableMetadata commit) {
    // A listing is not atomic: it can have a new commit and lack the mark made just before.
    String mark = PendingCommits.markOf(commit);
    return has(mark) || io.newInputFile(location + "/" + mark).exists();
  }

  /** Whether a snapshot's files are gone, as when it has expired or its commit has lost a race. */
  boolean isGone(Snapshot snapshot) {
    String manifests = snapshot.manifestListLocation();
    return manifests != null && !has(manifests) && !io.newInputFile(manifests).exists();
  }

  /** Whether a commit has rows that a table lacks, and that may once have been visible. */
  boolean mayHoldOtherRows(TableMetadata commit, TableMetadata table) {
    Snapshot rows = commit.currentSnapshot();
    return rows != null
        && table.snapshot(rows.snapshotId()) == null
        && !isPending(commit)
        && !isGone(rows);
  }

  /**
   * The commit at which some commits have ended. One that is pending has lost if another that is
   * not has the same number. Otherwise it counts: it is whole, and may have taken effect.
   */
  Optional<TableMetadata> latest(List<TableMetadata> commits) {
    List<TableMetadata> possible =
        commits.stream()
            .filter(commit -> commit.currentSnapshot() == null || !isGone(commit.currentSnapshot()))
            .filter(
                commit ->
                    !isPending(commit) || commits.stream().noneMatch(other -> beats(other, commit)))
            .toList();
    // The log of earlier files settles the order, even where a clock was set back.
    return possible.stream()
        .filter(commit -> possible.stream().noneMatch(other -> descends(other, commit)))
        .max(comparingLong(TableMetadata::lastUpdatedMillis));
  }

  /** Whether one commit was made after another of the same table. */
  static boolean follows(TableMetadata later, TableMetadata earlier) {
    return later.uuid().equals(earlier.uuid())
        && (descends(later, earlier) || later.lastUpdatedMillis() > earlier.lastUpdatedMillis());
  }

  private boolean beats(TableMetadata winner, TableMetadata pending) {
    return !isPending(winner)
        && (winner.uuid().equals(pending.uuid())
            ? number(winner) == number(pending)
            : number(pending) == 0);
  }

  static boolean descends(TableMetadata later, TableMetadata earlier) {
    String name = fileName(earlier.metadataFileLocation());
    return later.previousFiles().stream().anyMatch(entry -> fileName(entry.file()).equals(name));
  }
}
