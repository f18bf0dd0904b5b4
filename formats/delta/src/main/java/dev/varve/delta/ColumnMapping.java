package dev.varve.delta;

import dev.varve.internal.base.util.Names;
import io.delta.kernel.types.FieldMetadata;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/**
 * Delta's column mapping, which is on only where a name needs it. Varve's own name for a column is
 * its physical name. So mapping can start without a rewrite, and another engine's rename is
 * harmless.
 */
final class ColumnMapping {
  static final String MODE = "delta.columnMapping.mode";

  private static final String LAST_ID = "delta.columnMapping.maxColumnId";
  private static final String ID = "delta.columnMapping.id";
  private static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\\n\\t=]");

  private ColumnMapping() {}

  /** The name in files, statistics and partition values. */
  static String physicalName(StructField field) {
    return field.getMetadata().contains(PHYSICAL_NAME)
        ? field.getMetadata().getString(PHYSICAL_NAME)
        : field.getName();
  }

  static Optional<Integer> id(StructField field) {
    return Optional.ofNullable((Number) field.getMetadata().get(ID)).map(Number::intValue);
  }

  /** Maps the fields that are not yet, if the table has mapping or needs it. */
  static Definition applied(Definition table) {
    AtomicLong lastId = new AtomicLong(Long.parseLong(table.property(LAST_ID).orElse("0")));
    AtomicBoolean needed = new AtomicBoolean();
    StructType mapped =
        (StructType)
            DeltaTypes.withFields(
                table.schema(),
                field -> {
                  needed.compareAndSet(false, NEEDS_MAPPING.matcher(field.getName()).find());
                  return id(field).isPresent() ? field : mapped(field, lastId.incrementAndGet());
                });
    Optional<String> mode = table.property(MODE).filter(value -> !Names.same(value, "none"));
    if (mode.isEmpty() && !needed.get()) {
      return table;
    }
    return new Definition(mapped, table.partitionColumns(), table.properties())
        .with(MODE, mode.orElse("name"))
        .with(LAST_ID, lastId.toString());
  }

  private static StructField mapped(StructField field, long id) {
    return field.withNewMetadata(
        FieldMetadata.builder()
            .fromMetadata(field.getMetadata())
            .putLong(ID, id)
            .putString(PHYSICAL_NAME, field.getName())
            .build());
  }
}
