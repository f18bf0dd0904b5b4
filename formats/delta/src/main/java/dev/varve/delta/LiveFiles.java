package dev.varve.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Utf8;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.DeadRows;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.parquet.Scan;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Describes the log's entries as files that DuckDB can read. */
final class LiveFiles {
  private final DeltaLog log;
  private final List<StoredField> fields;
  private final Map<String, Long> rows = new ConcurrentHashMap<>();

  LiveFiles(DeltaLog log, List<StoredField> fields) {
    this.log = log;
    this.fields = fields;
  }

  List<DataFile> within(Collection<FileEntry> entries, List<Bounds> bounds) {
    List<FileEntry> chosen =
        entries.stream().filter(file -> bounds.isEmpty() || mayHold(file, bounds)).toList();
    log.vectors().lookUp(log.folder(), chosen);
    return chosen.stream().map(this::describe).toList();
  }

  /** Dead ones too. Statistics are optional, so another engine's file may have to be counted. */
  long rows(FileEntry file) {
    return rows.computeIfAbsent(
        file.path(),
        path -> {
          JsonNode stated = file.statistics().path("numRecords");
          return stated.isIntegralNumber() ? stated.asLong() : count(file);
        });
  }

  private DataFile describe(FileEntry file) {
    FileHandle handle = handle(file);
    FileEntry.Vector vector = file.deletionVector();
    List<DeadRows> deletes =
        vector == null ? List.of() : List.of(log.vectors().read(log.folder(), vector, handle));
    Optional<String> group = file.tag(Partitions.GROUP_TAG);
    // Varve's files hold their partition columns, and other engines' do not.
    Map<String, String> constants = new TreeMap<>();
    if (group.isEmpty()) {
      file.partitionValues()
          .forEach(
              (column, value) -> {
                if (value != null && !value.isEmpty()) {
                  constants.put(column, value);
                }
              });
    }
    return new DataFile(
        file.path(),
        handle,
        rows(file),
        file.size(),
        deletes,
        file.deadRows(),
        Json.write(new TreeMap<>(file.partitionValues())) + group.orElse(Partitions.NO_GROUP),
        file.modificationTime(),
        constants);
  }

  private FileHandle handle(FileEntry file) {
    return log.lake().file(FileEntry.locate(log.folder(), file.path()), file.size());
  }

  private long count(FileEntry file) {
    DataFile whole = new DataFile(file.path(), handle(file), 0, file.size(), List.of(), 0, "", 0);
    try (Session session = log.lake().sessions().get()) {
      return session.count(Sql.of("(%s)", Scan.whole(fields, List.of(whole))));
    }
  }

  private boolean mayHold(FileEntry file, List<Bounds> bounds) {
    JsonNode statistics = file.statistics();
    for (Bounds range : bounds) {
      String column =
          StoredField.find(fields, range.column())
              .filter(field -> range.fits(field.type()))
              .map(StoredField::name)
              .orElse(null);
      if (column == null) {
        continue;
      }
      String partition = file.partitionValues().get(column);
      JsonNode low =
          partition == null ? statistics.path("minValues").path(column) : new TextNode(partition);
      JsonNode high = partition == null ? statistics.path("maxValues").path(column) : low;
      if (compare(low, range.upper()) > 0 || compare(high, range.lower()) < 0) {
        return false;
      }
    }
    return true;
  }

  /** 0 unless the bound shows an order. Some engines cut long text off, even as an upper bound. */
  private static int compare(JsonNode bound, Object value) {
    if (bound.isMissingNode() || bound.isNull()) {
      return 0;
    }
    if (value instanceof String text) {
      return text.startsWith(bound.asText()) ? 0 : Utf8.compare(bound.asText(), text);
    }
    return Long.compare(bound.asLong(), (Long) value);
  }
}
