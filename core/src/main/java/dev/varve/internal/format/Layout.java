package dev.varve.internal.format;

import dev.varve.internal.base.schema.Field;
import java.util.List;
import java.util.Map;

/**
 * The shape that a table should have.
 *
 * @param lookupColumns those by which rows are found, which need exact statistics
 * @param rowKey the columns whose values no two rows share; empty if there are none
 * @param properties the format's own table properties
 */
public record Layout(
    List<Field> fields,
    List<PartitionField> partitioning,
    List<String> lookupColumns,
    Map<String, String> properties,
    Storage storage,
    List<String> rowKey) {
  /** The storage of the lake's own tables, which every engine must be able to read. */
  public static final Storage PLAIN = Storage.DEFAULT.with(Storage.Mode.COPY_ON_WRITE);

  public Layout(
      List<Field> fields,
      List<PartitionField> partitioning,
      List<String> lookupColumns,
      Map<String, String> properties) {
    this(fields, partitioning, lookupColumns, properties, PLAIN);
  }

  public Layout(
      List<Field> fields,
      List<PartitionField> partitioning,
      List<String> lookupColumns,
      Map<String, String> properties,
      Storage storage) {
    this(fields, partitioning, lookupColumns, properties, storage, List.of());
  }

  public Layout {
    fields = fields.stream().map(Field::stored).toList();
  }
}
