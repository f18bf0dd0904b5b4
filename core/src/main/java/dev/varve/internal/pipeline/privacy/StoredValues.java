package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.exec.Rows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the table knows of the rows that lack a value which an expression needs.
 *
 * @param rows null if nothing has been looked up. Each has its {@code input} and {@code row_no};
 *     {@code was_inside}, which is NULL if nothing is known of its key; and the texts of its
 *     columns in {@code stored}, by their folded names
 * @param columns those that it has. They are stored as they came
 */
public record StoredValues(@Nullable Rows rows, List<Field> columns, Renames renames)
    implements Serializable {
  public static final StoredValues NONE = new StoredValues(null, List.of(), Renames.NONE);

  void joinTo(Steps steps) {
    Rows found = rows;
    if (found != null) {
      steps.then(
          (task, some) ->
              Relation.ofQuery(
                  Sql.of("FROM %s LEFT JOIN %s USING (input, row_no)", some, found.relation(task)),
                  SelectList.of(some.columns()).and("was_inside", "stored").names()));
    }
  }

  /** SQL for whether a row that was looked up is not in the log, since its checks reject it. */
  Sql isUnlogged() {
    return rows == null ? Sql.FALSE : Sql.of("stored IS NULL");
  }

  Sql wasInside() {
    return rows == null ? Sql.FALSE : Sql.of("was_inside IS TRUE");
  }

  Sql wasOutside() {
    return rows == null ? Sql.FALSE : Sql.of("was_inside IS FALSE");
  }

  /** SQL for whether it has a row's value of a column. */
  Sql has(String column) {
    return fieldsOf(column).isEmpty() ? Sql.FALSE : wasInside();
  }

  /** A column's fields, with the stored value in the rows that lack their own. */
  List<SourceValue> orStored(String column, List<SourceValue> own, Sql lacks) {
    if (lacks.equals(Sql.FALSE) || fieldsOf(column).isEmpty()) {
      return own;
    }
    // The first field that has a value is the one that counts.
    List<SourceValue> all = new ArrayList<>();
    for (Field field : fieldsOf(column)) {
      Sql text =
          Sql.of("CASE WHEN %s THEN stored[%s] END", lacks, literal(Names.fold(field.name())));
      SourceValue value = SourceValue.of(Conversion.fromText(text, field.type()), field.type());
      all.add(
          field.type() == Scalar.STRING && !own.isEmpty() && own.get(0).type() == Scalar.STRING
              ? own.get(0).spelt(text)
              : value);
    }
    own.forEach(value -> all.add(value.or(lacks, value.spelt(Sql.of("NULL::VARCHAR")))));
    return all;
  }

  private List<Field> fieldsOf(String column) {
    return columns.stream().filter(field -> renames.isOf(column, field.name())).toList();
  }
}
