package dev.varve.delta;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.TableName;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * A table's columns, and which of them Varve made. Files are read by name, as Delta's need no ids.
 */
final class Columns {
  static final String OWN = "varve.columns";

  /** Ids from here on stand in where Delta has none. No reader goes by them. */
  private static final int SPARE_IDS = 1_000_000;

  private final Definition table;
  private final Map<String, StructField> byPhysicalName = new HashMap<>();
  private final List<StoredField> fields;

  Columns(Definition table) {
    this.table = table;
    table
        .schema()
        .fields()
        .forEach(field -> byPhysicalName.put(Names.fold(ColumnMapping.physicalName(field)), field));
    this.fields = stored(ColumnMapping::physicalName);
  }

  /** Under their physical names. Those of a type that Varve does not have are left out. */
  List<StoredField> fields() {
    return fields;
  }

  List<StoredField> shownFields() {
    return stored(StructField::getName);
  }

  Optional<StructField> find(String physicalName) {
    return Optional.ofNullable(byPhysicalName.get(Names.fold(physicalName)));
  }

  /** Empty if the table lacks the column, or Varve its type. */
  Optional<Type> type(String physicalName) {
    return find(physicalName)
        .flatMap(field -> DeltaTypes.read(field.getDataType(), ColumnMapping::physicalName));
  }

  /** Those that Varve made, as it made them. */
  List<Field> own() {
    return List.of(StoredJson.read(table.property(OWN).orElse("[]"), Field[].class));
  }

  /** By their physical names. */
  List<String> partitionColumns() {
    return table.partitionColumns().stream()
        .map(name -> ColumnMapping.physicalName(table.schema().get(name)))
        .toList();
  }

  Optional<String> foreignChange() {
    return own().stream()
        .filter(made -> !type(made.name()).equals(Optional.of(made.type())))
        .findFirst()
        .map(
            made ->
                "another engine has %s its column '%s'"
                    .formatted(
                        find(made.name()).isEmpty() ? "dropped" : "changed the type of",
                        made.name()));
  }

  /** A rewrite must carry every column over, and new rows have NULL in other engines' columns. */
  void requireWritable(TableName name) {
    Set<String> shown = new HashSet<>();
    for (StructField field : table.schema().fields()) {
      if (!field.isNullable() || type(ColumnMapping.physicalName(field)).isEmpty()) {
        throw VarveException.failed(
            "Another engine has given %s a column '%s' that is NOT NULL, or of a type that Varve"
                + " cannot write. Change it, or drop it.",
            name, field.getName());
      }
      if (!shown.add(Names.fold(field.getName()))) {
        throw VarveException.failed(
            "Another engine has given %s a column '%s', and the source now needs that name. Rename"
                + " or drop it.",
            name, field.getName());
      }
    }
  }

  private List<StoredField> stored(Function<StructField, String> name) {
    AtomicInteger spare = new AtomicInteger(SPARE_IDS);
    return table.schema().fields().stream()
        .filter(field -> DeltaTypes.read(field.getDataType(), name).isPresent())
        .map(field -> stored(field, name, spare))
        .toList();
  }

  private static StoredField stored(
      StructField field, Function<StructField, String> name, AtomicInteger spare) {
    return new StoredField(
        ColumnMapping.id(field).orElseGet(spare::incrementAndGet),
        name.apply(field),
        DeltaTypes.read(field.getDataType(), name).orElseThrow(),
        children(field.getDataType()).stream().map(child -> stored(child, name, spare)).toList(),
        ColumnMapping.physicalName(field));
  }

  private static List<StructField> children(DataType type) {
    if (type instanceof ArrayType list) {
      return List.of(list.getElementField());
    }
    if (type instanceof MapType map) {
      return List.of(map.getKeyField(), map.getValueField());
    }
    return type instanceof StructType struct ? struct.fields() : List.of();
  }
}
