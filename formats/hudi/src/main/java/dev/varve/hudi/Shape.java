package dev.varve.hudi;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.format.PartitionField;
import dev.varve.internal.format.StoredField;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The definition of a Hudi table: everything but its rows. Columns have Varve's names and types.
 *
 * @param lastId the greatest field id that has ever been in use
 * @param key the columns of the record key; without any, each row is given one
 * @param lookups the columns whose ranges are recorded for each file
 */
record Shape(
    @JsonProperty("fields") List<StoredField> fields,
    @JsonProperty("last_id") int lastId,
    @JsonProperty("partitioning") List<PartitionField> partitioning,
    @JsonProperty("key") List<String> key,
    @JsonProperty("lookups") List<String> lookups,
    @JsonProperty("properties") Map<String, String> properties,
    @JsonProperty("version") TableVersion version) {

  Shape with(TableVersion other) {
    return new Shape(fields, lastId, partitioning, key, lookups, properties, other);
  }

  StoredField field(String name) {
    return StoredField.find(fields, name).orElseThrow();
  }

  /**
   * Whether files that were written for an earlier shape serve this one. Hudi's readers find
   * columns by name, so one that was dropped could come back with its old values.
   */
  boolean takesFilesOf(Shape earlier) {
    Set<Integer> ids = fields.stream().map(StoredField::id).collect(toSet());
    return partitioning.equals(earlier.partitioning)
        && key.equals(earlier.key)
        && earlier.fields.stream().allMatch(field -> ids.contains(field.id()));
  }

  boolean hasPropertiesOf(Shape other) {
    return partitioning.equals(other.partitioning)
        && key.equals(other.key)
        && properties.equals(other.properties)
        && version == other.version;
  }
}
