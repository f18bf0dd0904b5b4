package dev.varve.iceberg;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.PartitionField;
import dev.varve.internal.format.StoredField;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** Gives a table a layout, within a transaction. */
final class LayoutChange {
  private final Transaction transaction;
  private final Layout layout;
  private final Naming naming;
  private final Schema before;
  private final OwnColumns known;
  private final List<Consumer<UpdateSchema>> drops = new ArrayList<>();
  private final List<Consumer<UpdateSchema>> changes = new ArrayList<>();
  private final Set<Integer> dropped = new HashSet<>();

  private LayoutChange(Transaction transaction, Layout layout, Naming naming) {
    this.naming = naming;
    this.transaction = transaction;
    this.layout = layout;
    this.before = transaction.table().schema();
    this.known = OwnColumns.of(transaction.table().properties());
  }

  /** Returns whether anything had to change. */
  static boolean apply(Transaction transaction, Layout layout, Naming naming) {
    naming.requireDistinct(Field.names(layout.fields()));
    LayoutChange change = new LayoutChange(transaction, layout, naming);
    change.planColumns();
    boolean changed = change.dropPartitionsOfDroppedColumns();
    changed |= change.updateSchema(change.drops);
    changed |= change.updateSchema(change.changes);
    OwnColumns names = change.known.after(transaction.table().schema(), layout.fields(), naming);
    change.requireOptional(names);

    changed |= change.updatePartitioning(names);
    changed |= change.updateProperties(names);
    return changed;
  }

  private void planColumns() {
    List<String> wanted = Field.names(layout.fields());
    before.columns().stream()
        .filter(column -> known.isOurs(column) && !Names.contains(wanted, known.name(column)))
        .forEach(this::drop);
    String previous = null;
    for (Field field : layout.fields()) {
      NestedField column = known.findColumn(before, field.name(), naming);
      if (column != null
          && Widening.extendsTo(typeOf(column), stored(field.type()), IcebergTypes::promotes)) {
        extend(column, field.type());
        previous = column.name();
        continue;
      }
      if (column != null) {
        requireOurs(column);
        drop(column);
      }
      String after = previous;
      String shown = naming.name(field.name());
      changes.add(
          update -> {
            update.addColumn(null, shown, IcebergTypes.of(field.type()));
            if (after == null) {
              update.moveFirst(shown);
            } else {
              update.moveAfter(shown, after);
            }
          });
      previous = shown;
    }
  }

  private void extend(NestedField column, Type wanted) {
    String path = before.findColumnName(column.fieldId());
    if (wanted instanceof Type.Struct struct) {
      for (Field field : struct.fields()) {
        NestedField member = known.find(column.type().asStructType().fields(), field.name());
        if (member == null) {
          changes.add(
              update -> update.addColumn(path, field.name(), IcebergTypes.of(field.type())));
        } else {
          extend(member, field.type());
        }
      }
    } else if (wanted instanceof Type.ListOf list) {
      extend(column.type().asListType().fields().get(0), list.element());
    } else if (wanted instanceof Type.MapOf map) {
      extend(column.type().asMapType().fields().get(1), map.value());
    } else if (!TypeUtil.isPromotionAllowed(
        IcebergTypes.of(wanted), column.type().asPrimitiveType())) {
      // Otherwise it has the type already, or another engine has made it wider still.
      changes.add(update -> update.updateColumn(path, IcebergTypes.of(wanted).asPrimitiveType()));
    }
  }

  private void drop(NestedField column) {
    dropped.add(column.fieldId());
    drops.add(update -> update.deleteColumn(column.name()));
  }

  private void requireOurs(NestedField column) {
    if (!known.isOurs(column)) {
      throw VarveException.failed(
          "Another engine has added a column '%s' that the source now needs with another type."
              + " Rename or drop it.",
          column.name());
    }
  }

  private void requireOptional(OwnColumns names) {
    for (NestedField column : transaction.table().schema().columns()) {
      if (column.isRequired() && !names.isOurs(column) && column.initialDefaultLiteral() == null) {
        throw VarveException.failed(
            "Another engine has added a required column '%s', which Varve cannot fill. Make it"
                + " optional, or drop it.",
            column.name());
      }
    }
  }

  private Type typeOf(NestedField column) {
    return IcebergTypes.shown(List.of(known.asMade(column))).get(0).type();
  }

  private static Type stored(Type type) {
    return type == Type.Scalar.UNKNOWN ? Type.Scalar.STRING : type;
  }

  private boolean updateSchema(List<Consumer<UpdateSchema>> steps) {
    if (!steps.isEmpty()) {
      UpdateSchema update = transaction.updateSchema();
      steps.forEach(step -> step.accept(update));
      update.commit();
    }
    return !steps.isEmpty();
  }

  private boolean dropPartitionsOfDroppedColumns() {
    List<String> stale =
        transaction.table().spec().fields().stream()
            .filter(part -> dropped.contains(part.sourceId()))
            .map(part -> part.name())
            .toList();
    if (!stale.isEmpty()) {
      UpdatePartitionSpec update = transaction.updateSpec();
      stale.forEach(update::removeField);
      update.commit();
    }
    return !stale.isEmpty();
  }

  /** Old files keep their old partitioning, so nothing is rewritten. */
  private boolean updatePartitioning(OwnColumns names) {
    Schema schema = transaction.table().schema();
    List<StoredField> fields = names.fields(schema);
    Map<String, PartitionField> wanted = new LinkedHashMap<>();
    for (PartitionField part : layout.partitioning()) {
      StoredField source = StoredField.find(fields, part.column()).orElseThrow();
      Partitions.requireFits(part, source.type());
      wanted.put(
          source.id() + ":" + Partitions.transform(part),
          part.on(schema.findColumnName(source.id())));
    }
    List<String> stale = new ArrayList<>();
    transaction
        .table()
        .spec()
        .fields()
        .forEach(
            part -> {
              if (wanted.remove(part.sourceId() + ":" + part.transform()) == null) {
                stale.add(part.name());
              }
            });
    if (stale.isEmpty() && wanted.isEmpty()) {
      return false;
    }
    UpdatePartitionSpec update = transaction.updateSpec();
    stale.forEach(update::removeField);
    wanted
        .values()
        .forEach(
            part ->
                update.addField(
                    org.apache.iceberg.expressions.Expressions.transform(
                        part.column(), Partitions.transform(part))));
    update.commit();
    return true;
  }

  private boolean updateProperties(OwnColumns names) {
    Schema schema = transaction.table().schema();
    Map<String, String> wanted = new TreeMap<>(Map.of(OwnColumns.PROPERTY, names.toProperty()));
    for (StoredField field : names.fields(schema)) {
      if (Names.contains(layout.lookupColumns(), field.name()) && !field.type().isNested()) {
        wanted.put(
            TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + schema.findColumnName(field.id()),
            "full");
      }
    }
    wanted.putAll(layout.properties());
    // The version is not kept among the properties, so it would always look like a change.
    wanted.remove(TableProperties.FORMAT_VERSION);
    int version = IcebergProperties.formatVersion(layout);
    if (version > TableUtil.formatVersion(transaction.table())) {
      wanted.put(TableProperties.FORMAT_VERSION, String.valueOf(version));
    }
    wanted.entrySet().removeAll(transaction.table().properties().entrySet());
    if (!wanted.isEmpty()) {
      UpdateProperties update = transaction.updateProperties();
      wanted.forEach(update::set);
      update.commit();
    }
    return !wanted.isEmpty();
  }
}
