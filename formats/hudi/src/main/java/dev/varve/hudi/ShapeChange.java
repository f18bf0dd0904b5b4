package dev.varve.hudi;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Works out the shape that a layout asks for, and refuses what Hudi cannot hold. */
final class ShapeChange {
  private int lastId;

  private ShapeChange(int lastId) {
    this.lastId = lastId;
  }

  static Shape apply(TableName name, @Nullable Shape before, Layout layout) {
    ShapeChange change = new ShapeChange(before == null ? 0 : before.lastId());
    List<StoredField> fields =
        change.members(before == null ? List.of() : before.fields(), layout.fields());
    UnaryOperator<String> spelt = column -> StoredField.find(fields, column).orElseThrow().name();
    Map<String, String> properties = new TreeMap<>(layout.properties());
    TableVersion version = version(name, before, properties.remove(TableVersion.PROPERTY));
    requireNotHudis(properties.keySet());
    Shape shape =
        new Shape(
            fields,
            change.lastId,
            layout.partitioning().stream()
                .map(part -> part.on(spelt.apply(part.column())))
                .distinct()
                .toList(),
            layout.rowKey().stream().map(spelt).toList(),
            layout.lookupColumns(),
            properties,
            version);
    StoredColumns.requireStorable(shape);
    return shape;
  }

  /** Spark also reads a float as a double, but by way of its text, which gives another number. */
  static boolean widens(Type from, Type to) {
    return from.equals(to) || (from == Type.Scalar.INT && to == Type.Scalar.LONG);
  }

  private static TableVersion version(
      TableName name, @Nullable Shape before, @Nullable String asked) {
    TableVersion present = before == null ? TableVersion.SIX : before.version();
    TableVersion wanted = asked == null ? present : TableVersion.parse(asked);
    if (before != null && wanted != present) {
      throw VarveException.failed(
          "%s has Hudi's table version %d, and Varve cannot change that. Set %s to %d, or write a"
              + " new lake.",
          name, present.code(), TableVersion.PROPERTY, present.code());
    }
    return wanted;
  }

  /** They tell readers how the files are laid out, which they could only get wrong. */
  private static void requireNotHudis(Set<String> properties) {
    for (String property : properties) {
      if (property.startsWith("hoodie.")) {
        throw VarveException.wrongSettings(
            "Of Hudi's own properties only %s can be set. Remove %s.",
            TableVersion.PROPERTY, property);
      }
    }
  }

  private List<StoredField> members(List<StoredField> before, List<Field> wanted) {
    List<StoredField> members = new ArrayList<>();
    for (Field field : wanted) {
      StoredField old =
          StoredField.find(before, field.name())
              .filter(found -> Widening.extendsTo(found.type(), field.type(), ShapeChange::widens))
              .orElse(null);
      members.add(
          old == null
              ? field(++lastId, field.name(), field.type(), List.of())
              : field(old.id(), old.name(), field.type(), old.children()));
    }
    return members;
  }

  private StoredField field(int id, String name, Type type, List<StoredField> before) {
    List<StoredField> children = members(before, NestedTypes.members(type));
    return new StoredField(id, name, NestedTypes.around(type, children), children);
  }
}
