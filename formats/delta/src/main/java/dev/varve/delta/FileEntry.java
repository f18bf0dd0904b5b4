package dev.varve.delta;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Json;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A data file as the log's {@code add} and {@code remove} actions describe it, under their names.
 *
 * @param path a URI, usually relative to the table's folder
 */
record FileEntry(
    String path,
    Map<String, @Nullable String> partitionValues,
    long size,
    long modificationTime,
    @Nullable String stats,
    @Nullable Map<String, String> tags,
    @Nullable Vector deletionVector,
    @Nullable Long baseRowId,
    @Nullable Long defaultRowCommitVersion) {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .defaultPropertyInclusion(JsonInclude.Value.construct(Include.NON_NULL, Include.ALWAYS))
          .build();

  /** Where the bitmap of a file's dead rows is. */
  record Vector(
      String storageType,
      String pathOrInlineDv,
      @Nullable Integer offset,
      int sizeInBytes,
      long cardinality) {}

  static FileEntry parse(String json) {
    try {
      return JSON.readValue(json, FileEntry.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Location locate(Location table, String uri) {
    URI parsed = URI.create(uri);
    if (!parsed.isAbsolute()) {
      return table.resolve(parsed.getPath());
    }
    String host = Objects.requireNonNullElse(parsed.getAuthority(), "");
    return table.resolve(parsed.getScheme() + "://" + host + parsed.getPath());
  }

  /** A file with other dead rows counts as another file. */
  String identity() {
    return deletionVector == null
        ? path
        : path + " " + deletionVector.pathOrInlineDv() + "@" + deletionVector.offset();
  }

  long deadRows() {
    return deletionVector == null ? 0 : deletionVector.cardinality();
  }

  Optional<String> tag(String name) {
    return Optional.ofNullable(tags).map(all -> all.get(name));
  }

  JsonNode statistics() {
    return Json.read(Objects.requireNonNullElse(stats, "{}"), JsonNode.class);
  }

  /** Its bounds may now belong to rows that are dead. */
  FileEntry thinned(Vector vector, long rows) {
    ObjectNode wide = stats == null ? Json.object() : exact(stats);
    wide.put("numRecords", rows).put("tightBounds", false);
    return new FileEntry(
        path,
        partitionValues,
        size,
        modificationTime,
        wide.toString(),
        tags,
        vector,
        baseRowId,
        defaultRowCommitVersion);
  }

  ObjectNode toAdd(boolean dataChange) {
    ObjectNode add = JSON.valueToTree(this);
    return Json.object().set("add", add.put("dataChange", dataChange));
  }

  ObjectNode toRemove(boolean dataChange) {
    ObjectNode remove = JSON.valueToTree(this);
    remove.remove(List.of("stats", "tags", "modificationTime"));
    remove.put("deletionTimestamp", System.currentTimeMillis()).put("extendedFileMetadata", true);
    return Json.object().set("remove", remove.put("dataChange", dataChange));
  }

  /** A decimal bound would lose digits as a double. */
  private static ObjectNode exact(String json) {
    try {
      return (ObjectNode)
          JSON.reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
