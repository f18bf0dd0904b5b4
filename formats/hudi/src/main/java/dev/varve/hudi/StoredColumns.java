package dev.varve.hudi;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.StoredField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Columns as a table's files have them. Hudi's schemas are Avro's, whose names and types are fewer
 * than Varve's. Varve reads by field id, and so gets its own back.
 */
final class StoredColumns {
  private static final Pattern UNFIT = Pattern.compile("[^\\p{L}\\p{Nd}_]|[^\\x00-\\uFFFF]");
  private static final String RESERVED = "_hoodie_";

  /** The ids of columns that are not Varve's lie far above those of any that are. */
  private static final int META_IDS = 2_000_000_000;

  private static final int PARTITION_IDS = META_IDS + 100;

  static final StoredField COMMIT_TIME = meta(1, "commit_time");
  static final StoredField SEQUENCE = meta(2, "commit_seqno");

  /** What every Hudi file begins with. */
  static final List<StoredField> META =
      List.of(
          COMMIT_TIME,
          SEQUENCE,
          meta(3, "record_key"),
          meta(4, "partition_path"),
          meta(5, "file_name"));

  private StoredColumns() {}

  static String name(String name) {
    String fit = UNFIT.matcher(name).replaceAll("_");
    return fit.isEmpty() || Character.isDigit(fit.charAt(0)) ? "_" + fit : fit;
  }

  /** The table's columns, and then those that its partitioning adds. */
  static List<StoredField> of(Shape shape) {
    List<StoredField> columns = new ArrayList<>();
    shape.fields().forEach(field -> columns.add(of(field)));
    List<Field> partitions = Partitions.columns(shape);
    for (int i = 0; i < partitions.size(); i++) {
      if (Partitions.addsColumn(shape.partitioning().get(i))) {
        Field added = partitions.get(i);
        columns.add(new StoredField(PARTITION_IDS + i, added.name(), added.type(), List.of()));
      }
    }
    return columns;
  }

  static StoredField of(StoredField field) {
    List<StoredField> children =
        new ArrayList<>(field.children().stream().map(StoredColumns::of).toList());
    if (field.type() instanceof Type.MapOf) {
      children.set(0, asText(children.get(0)));
    }
    StoredField stored =
        new StoredField(
            field.id(), name(field.name()), NestedTypes.around(field.type(), children), children);
    // Avro has a time of day, but Spark cannot open a file that holds one.
    return field.type() == Type.Scalar.TIME ? asText(stored) : stored;
  }

  static void requireStorable(Shape shape) {
    requireStorable(shape.fields(), "");
    Set<String> names = new HashSet<>();
    for (StoredField column : of(shape)) {
      if (Names.fold(column.name()).startsWith(RESERVED)) {
        throw VarveException.failed(
            "Hudi keeps names such as '%s' for itself. Give the column another in 'renames'.",
            column.name());
      }
      if (!names.add(Names.fold(column.name()))) {
        throw VarveException.failed(
            "partition_by needs a column '%s' in Hudi, but the table has one. Give that another"
                + " name in 'renames', or partition by something else.",
            column.name());
      }
    }
  }

  private static void requireStorable(List<StoredField> siblings, String parent) {
    Map<String, String> taken = new HashMap<>();
    for (StoredField field : siblings) {
      String path = parent + field.name();
      String twin = taken.put(Names.fold(name(field.name())), path);
      if (twin != null) {
        throw VarveException.failed(
            "The columns '%s' and '%s' would both be '%s' in Hudi, which allows only letters,"
                + " digits and underscores. Give one another name in 'renames'.",
            twin, path, name(field.name()));
      }
      if (field.type() instanceof Type.MapOf map && map.key().isNested()) {
        throw VarveException.failed(
            "Hudi cannot hold the column '%s', a map whose keys are %s. Use Iceberg for it.",
            path, map.key().spelling());
      }
      requireStorable(field.children(), path + ".");
    }
  }

  private static StoredField asText(StoredField field) {
    return new StoredField(field.id(), field.name(), Type.Scalar.STRING, List.of());
  }

  private static StoredField meta(int number, String name) {
    return new StoredField(META_IDS + number, RESERVED + name, Type.Scalar.STRING, List.of());
  }
}
