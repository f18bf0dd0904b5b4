package dev.varve.delta;

import io.delta.kernel.Snapshot;
import io.delta.kernel.types.StructType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a table's {@code metaData} action says. */
record Definition(
    StructType schema, List<String> partitionColumns, Map<String, String> properties) {
  static final Definition NONE = new Definition(new StructType(), List.of(), Map.of());

  Definition {
    partitionColumns = List.copyOf(partitionColumns);
    properties = Collections.unmodifiableMap(new TreeMap<>(properties));
  }

  static Definition of(Snapshot snapshot) {
    return new Definition(
        snapshot.getSchema(), snapshot.getPartitionColumnNames(), snapshot.getTableProperties());
  }

  Optional<String> property(String name) {
    return Optional.ofNullable(properties.get(name));
  }

  boolean enables(String property) {
    return Boolean.parseBoolean(properties.get(property));
  }

  /** Null takes the property away. */
  Definition with(String property, @Nullable String value) {
    Map<String, String> changed = new TreeMap<>(properties);
    changed.compute(property, (name, old) -> value);
    return new Definition(schema, partitionColumns, changed);
  }

  /** Without the properties that change with every commit. */
  Definition layout() {
    return with(DeltaTable.MARKER, null).with(LastCommit.PROPERTY, null);
  }
}
