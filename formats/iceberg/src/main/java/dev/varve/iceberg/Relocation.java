package dev.varve.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the paths in a table's folder that has been moved or copied. It reads and writes no file
 * outside that folder.
 *
 * <p>Each file is replaced whole under its own name, so every commit stays, and no stale copy does.
 * A file is written after those whose sizes it records, and the metadata files last: while one of
 * them names the old place, the work is found again. Iceberg's {@code RewriteTablePathUtil} is not
 * used, as it reads the old place, and fails on a file that has been rewritten already.
 */
final class Relocation {
  private final LakeAccess lake;
  private final FileIO io;
  private final Location folder;
  private final String location;
  private final Pattern inFolder;

  /** The size of each file that the folder has, by its new path. */
  private final Map<String, Long> sizes = new ConcurrentHashMap<>();

  private interface Edit {
    byte[] apply(String path, byte[] contents) throws IOException;
  }

  Relocation(LakeAccess lake, FileIO io, TableName table) {
    this.lake = lake;
    this.io = io;
    this.folder = lake.folder(table);
    this.location = LocalFileIO.location(folder);
    // A folder can hold the paths of several places, if it was moved again before it was done.
    this.inFolder =
        Pattern.compile(
            ".*/" + Pattern.quote(table.namespace() + "/" + table.name()) + "(/(data|metadata)/.*)",
            Pattern.DOTALL);
  }

  void rewrite(List<TableMetadata> commits) {
    listFolder();
    List<String> lists =
        present(
            commits.stream()
                .flatMap(commit -> commit.snapshots().stream())
                .map(Snapshot::manifestListLocation)
                .filter(Objects::nonNull));
    Set<String> manifests = ConcurrentHashMap.newKeySet();
    Set<String> deleteManifests = ConcurrentHashMap.newKeySet();
    read(
        lists,
        manifest -> {
          String path = manifest.get("manifest_path").toString();
          manifests.add(path);
          if (holds(manifest, ManifestContent.DELETES.id())) {
            deleteManifests.add(path);
          }
        });
    rewriteDeleteFiles(present(deleteManifests.stream()));
    replace(present(manifests.stream()), (path, file) -> AvroFile.edited(file, this::moveEntry));
    replace(lists, (path, file) -> AvroFile.edited(file, this::moveManifest));
    // The latest goes last, since it is the one by which a moved table is recognised.
    commits.stream()
        .sorted(comparingLong(MetadataFolder::number))
        .forEach(
            commit ->
                replace(List.of(commit.metadataFileLocation()), (path, file) -> moved(commit)));
  }

  /** A write that was cut short leaves a copy of a file, which nothing else would remove. */
  private void listFolder() {
    try {
      List<Location> unfinished = new ArrayList<>();
      lake.store()
          .list(
              folder,
              file -> {
                sizes.put(location + "/" + folder.pathTo(file.location()), file.bytes());
                if (LocalStore.isUnfinished(file.location().name())) {
                  unfinished.add(file.location());
                }
              });
      lake.store().delete(unfinished);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + folder, e);
    }
  }

  private void rewriteDeleteFiles(List<String> manifests) {
    Map<String, FileFormat> formats = new ConcurrentHashMap<>();
    read(
        manifests,
        entry -> {
          GenericRecord file = (GenericRecord) entry.get("data_file");
          if (holds(file, FileContent.POSITION_DELETES.id())) {
            formats.put(
                newPath(file.get("file_path").toString()),
                FileFormat.fromString(file.get("file_format").toString()));
          }
        });
    MovedDeletes deletes = new MovedDeletes(this::newPath);
    replace(
        present(formats.keySet().stream()),
        (path, file) -> {
          if (formats.get(path) == FileFormat.PUFFIN) {
            return deletes.vectors(file);
          }
          try (Session session = lake.sessions().get()) {
            return deletes.positions(session, file);
          }
        });
  }

  private void moveEntry(GenericRecord entry) {
    GenericRecord file = (GenericRecord) entry.get("data_file");
    String path = move(file, "file_path");
    if (!holds(file, FileContent.POSITION_DELETES.id())) {
      return;
    }
    if (file.hasField("referenced_data_file") && file.get("referenced_data_file") != null) {
      move(file, "referenced_data_file");
    }
    Optional.ofNullable(sizes.get(path)).ifPresent(size -> file.put("file_size_in_bytes", size));
    file.put("split_offsets", null);
    file.put("column_sizes", null);
    moveBounds(file.get("lower_bounds"));
    moveBounds(file.get("upper_bounds"));
  }

  /** A bound that was cut short says nothing of the new paths. */
  private void moveBounds(@Nullable Object bounds) {
    if (bounds instanceof List<?> pairs) {
      pairs.removeIf(
          item -> {
            GenericRecord pair = (GenericRecord) item;
            if (!pair.get("key").equals(MetadataColumns.DELETE_FILE_PATH.fieldId())) {
              return false;
            }
            String path = UTF_8.decode((ByteBuffer) pair.get("value")).toString();
            pair.put("value", ByteBuffer.wrap(newPath(path).getBytes(UTF_8)));
            return !inFolder.matcher(path).matches();
          });
    }
  }

  private void moveManifest(GenericRecord manifest) {
    Optional.ofNullable(sizes.get(move(manifest, "manifest_path")))
        .ifPresent(size -> manifest.put("manifest_length", size));
  }

  private byte[] moved(TableMetadata commit) {
    ObjectNode json = Json.read(TableMetadataParser.toJson(commit), ObjectNode.class);
    json.put("location", location);
    Map.of(
            "snapshots", "manifest-list",
            "metadata-log", "metadata-file",
            "statistics", "statistics-path",
            "partition-statistics", "statistics-path")
        .forEach(
            (list, field) -> {
              for (JsonNode item : json.path(list)) {
                if (item.has(field)) {
                  ((ObjectNode) item).put(field, newPath(item.get(field).asText()));
                }
              }
            });
    // The file's name says whether it is compressed.
    InMemoryOutputFile out = new InMemoryOutputFile(commit.metadataFileLocation());
    TableMetadataParser.write(TableMetadataParser.fromJson(json.toString()), out);
    return out.toByteArray();
  }

  @CanIgnoreReturnValue
  private String move(GenericRecord record, String field) {
    String path = newPath(record.get(field).toString());
    record.put(field, path);
    return path;
  }

  private String newPath(String path) {
    Matcher within = inFolder.matcher(path);
    return within.matches() ? location + within.group(1) : path;
  }

  /** Format 1 has no such field, and only data. */
  private static boolean holds(GenericRecord record, int content) {
    return record.hasField("content") && record.get("content").equals(content);
  }

  /** The new paths of those files that the folder has. The rest have expired. */
  private List<String> present(Stream<String> paths) {
    return paths.map(this::newPath).distinct().filter(sizes::containsKey).toList();
  }

  private void read(Collection<String> paths, Consumer<GenericRecord> action) {
    forEachFile(paths, (path, contents) -> AvroFile.forEach(contents, action));
  }

  private void replace(Collection<String> paths, Edit edit) {
    forEachFile(paths, (path, contents) -> write(path, edit.apply(path, contents)));
  }

  private void write(String path, byte[] contents) throws IOException {
    lake.store().write(Location.parse(path), contents);
    sizes.put(path, (long) contents.length);
  }

  private void forEachFile(Collection<String> paths, IOBiConsumer<String, byte[]> work) {
    lake.transfers()
        .map(
            paths,
            path -> {
              try (InputStream in = io.newInputFile(path).newStream()) {
                work.accept(path, in.readAllBytes());
                return path;
              } catch (IOException | RuntimeException e) {
                throw VarveException.causedBy(
                    e,
                    "Cannot rewrite the paths in %s: %s. If its copy is damaged, copy it again."
                        + " Then run 'varve recover' again.",
                    path,
                    VarveException.describe(e));
              }
            });
  }
}
