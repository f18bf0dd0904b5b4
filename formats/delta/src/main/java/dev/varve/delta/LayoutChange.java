package dev.varve.delta;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.PartitionField;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Works out the definition that gives a table a layout. Other engines' columns and properties stay.
 */
final class LayoutChange {
  private LayoutChange() {}

  static Definition apply(Definition before, Layout layout) {
    Columns old = new Columns(before);
    Set<String> ours = folded(old.own());
    List<StructField> fields = new ArrayList<>();
    layout
        .fields()
        .forEach(
            field -> fields.add(column(old, ours, field.name(), DeltaTypes.stored(field.type()))));
    ours.addAll(folded(layout.fields()));
    before.schema().fields().stream()
        .filter(field -> !ours.contains(Names.fold(ColumnMapping.physicalName(field))))
        .forEach(fields::add);

    Map<String, String> properties = new TreeMap<>(DeltaProperties.DEFAULTS);
    properties.putAll(before.properties());
    properties.putAll(DeltaProperties.checked(layout.properties()));
    Definition after =
        ColumnMapping.applied(new Definition(new StructType(fields), List.of(), properties));
    Columns columns = new Columns(after);
    List<Field> own =
        layout.fields().stream()
            .map(field -> new Field(field.name(), columns.type(field.name()).orElseThrow()))
            .toList();
    return partitioned(
        after.with(Columns.OWN, StoredJson.write(own)), columns, layout.partitioning());
  }

  /**
   * Whether files that were written under one definition can stay under another. Delta has one
   * partitioning for all files, and finds columns by name, so it would find a replaced one too.
   */
  static boolean keepsFiles(Definition before, Definition after) {
    Columns old = new Columns(before);
    Columns now = new Columns(after);
    return old.partitionColumns().equals(now.partitionColumns())
        && old.fields().stream()
            .allMatch(
                field ->
                    now.type(field.name())
                        .filter(type -> extendsTo(field.type(), type))
                        .isPresent());
  }

  private static StructField column(Columns old, Set<String> ours, String name, Type wanted) {
    StructField existing = old.find(name).orElse(null);
    if (existing != null && old.type(name).filter(type -> extendsTo(type, wanted)).isPresent()) {
      return DeltaTypes.retyped(existing, extended(existing.getDataType(), wanted));
    }
    if (existing != null && !ours.contains(Names.fold(name))) {
      throw VarveException.failed(
          "Another engine has added a column '%s' that the source now needs with another type."
              + " Rename or drop it.",
          name);
    }
    return DeltaTypes.field(name, wanted);
  }

  private static DataType extended(DataType type, Type wanted) {
    if (type instanceof StructType struct && wanted instanceof Type.Struct members) {
      List<StructField> fields = new ArrayList<>();
      for (StructField field : struct.fields()) {
        Type member = members.field(ColumnMapping.physicalName(field)).orElseThrow().type();
        fields.add(DeltaTypes.retyped(field, extended(field.getDataType(), member)));
      }
      List<String> present = struct.fields().stream().map(ColumnMapping::physicalName).toList();
      members.fields().stream()
          .filter(member -> !Names.contains(present, member.name()))
          .forEach(member -> fields.add(DeltaTypes.field(member.name(), member.type())));
      return new StructType(fields);
    }
    if (type instanceof ArrayType list && wanted instanceof Type.ListOf items) {
      return new ArrayType(extended(list.getElementType(), items.element()), true);
    }
    if (type instanceof MapType map && wanted instanceof Type.MapOf entries) {
      return new MapType(map.getKeyType(), extended(map.getValueType(), entries.value()), true);
    }
    return type;
  }

  private static Definition partitioned(
      Definition table, Columns columns, List<PartitionField> partitioning) {
    Set<String> names = new LinkedHashSet<>();
    List<PartitionField> groups = new ArrayList<>();
    for (PartitionField part : partitioning) {
      Type type = columns.type(part.column()).orElseThrow();
      Partitions.requireFits(part, type);
      if (Partitions.isColumn(part, type)) {
        names.add(columns.find(part.column()).orElseThrow().getName());
      } else {
        groups.add(part);
      }
    }
    return new Definition(table.schema(), List.copyOf(names), table.properties())
        .with(Partitions.GROUPS, groups.isEmpty() ? null : StoredJson.write(groups));
  }

  private static boolean extendsTo(Type from, Type to) {
    return Widening.extendsTo(from, to, Type::equals);
  }

  private static Set<String> folded(List<Field> fields) {
    return fields.stream()
        .map(field -> Names.fold(field.name()))
        .collect(Collectors.toCollection(HashSet::new));
  }
}
