package dev.varve.iceberg;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.StoredField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The fields that Varve made, by id, with the names and types that it gave them. Another engine may
 * rename or widen them, or add its own, without confusing Varve.
 */
record OwnColumns(Schema own) {
  static final String PROPERTY = "varve.schema";

  static OwnColumns of(Map<String, String> properties) {
    String json = properties.get(PROPERTY);
    return new OwnColumns(json == null ? new Schema() : SchemaParser.fromJson(json));
  }

  boolean isOurs(NestedField field) {
    return own.findField(field.fieldId()) != null;
  }

  /** The field as Varve made it, or as it is if Varve did not. */
  NestedField asMade(NestedField field) {
    return requireNonNullElse(own.findField(field.fieldId()), field);
  }

  String name(NestedField field) {
    return asMade(field).name();
  }

  /** Varve's own field wins if another engine's has taken its name. */
  @Nullable NestedField find(List<NestedField> fields, String name) {
    return fields.stream()
        .filter(field -> Names.same(name(field), name))
        .max(comparing(this::isOurs))
        .orElse(null);
  }

  /** A column that Varve has yet to claim bears the catalog's spelling of its name. */
  @Nullable NestedField findColumn(Schema schema, String name, Naming naming) {
    NestedField found = find(schema.columns(), name);
    return found != null
        ? found
        : find(
            schema.columns().stream().filter(column -> !isOurs(column)).toList(),
            naming.name(name));
  }

  /** The fields that Varve reads and writes. Files may leave out the others. */
  List<StoredField> fields(Schema schema) {
    return IcebergTypes.stored(schema.columns(), this::name, this::canWrite);
  }

  /** A field of Varve's that the table no longer has. */
  Optional<String> missingFrom(Schema schema) {
    return TypeUtil.indexById(own.asStruct()).keySet().stream()
        .filter(id -> schema.findField(id) == null)
        .sorted()
        .findFirst()
        .map(own::findColumnName);
  }

  /** Varve's fields once a table has all that are wanted. */
  OwnColumns after(Schema schema, List<Field> wanted, Naming naming) {
    List<NestedField> columns = new ArrayList<>();
    for (Field field : wanted) {
      NestedField column = requireNonNull(findColumn(schema, field.name(), naming));
      NestedField claimed = claim(column, field.type());
      columns.add(
          naming.plain() && !isOurs(column)
              ? NestedField.from(claimed).withName(field.name()).build()
              : claimed);
    }
    return new OwnColumns(new Schema(columns));
  }

  String toProperty() {
    return SchemaParser.toJson(own);
  }

  private boolean canWrite(NestedField field, List<NestedField> siblings) {
    return isOurs(field)
        || (field.equals(find(siblings, field.name()))
            && field.initialDefaultLiteral() == null
            && IcebergTypes.isExact(field.type()));
  }

  private List<NestedField> claim(List<NestedField> fields, List<Field> wanted) {
    return wanted.stream()
        .map(field -> claim(requireNonNull(find(fields, field.name())), field.type()))
        .toList();
  }

  private NestedField claim(NestedField field, Type wanted) {
    org.apache.iceberg.types.Type type = IcebergTypes.of(wanted);
    if (wanted.isNested()) {
      List<NestedField> children = field.type().asNestedType().fields();
      if (wanted instanceof Type.Struct struct) {
        type = Types.StructType.of(claim(children, struct.fields()));
      } else if (wanted instanceof Type.ListOf list) {
        NestedField element = claim(children.get(0), list.element());
        type = Types.ListType.ofOptional(element.fieldId(), element.type());
      } else if (wanted instanceof Type.MapOf map) {
        NestedField key = claim(children.get(0), map.key());
        NestedField value = claim(children.get(1), map.value());
        type = Types.MapType.ofOptional(key.fieldId(), value.fieldId(), key.type(), value.type());
      }
    }
    return NestedField.optional(field.fieldId(), name(field), type);
  }
}
