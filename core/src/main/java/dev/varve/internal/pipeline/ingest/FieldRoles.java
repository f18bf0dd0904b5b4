package dev.varve.internal.pipeline.ingest;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What each field of a slice is for. Fields are given by position.
 *
 * @param oldValues for each before-image field, the column that it belongs to
 */
public record FieldRoles(
    @Nullable Integer operation,
    @Nullable Integer time,
    List<Integer> sequence,
    List<Integer> data,
    Map<Integer, String> oldValues)
    implements Serializable {

  public static FieldRoles of(Session session, Slice slice, TableSettings settings, Schema schema) {
    CaptureSettings capture = settings.capture();
    List<String> names = Field.names(slice.fields());
    Integer operation = slice.isImport() ? null : operation(session, slice, settings, schema);
    Integer time = null;
    Map<Integer, Integer> sequence = new TreeMap<>();
    List<Integer> data = new ArrayList<>();
    Map<Integer, String> oldValues = new LinkedHashMap<>();
    Map<String, String> seen = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      if (Objects.equals(operation, i)) {
        continue;
      }
      String name = names.get(i);
      String current = schema.renames().column(name);
      String twin = seen.put(Names.fold(current), name);
      if (twin != null) {
        throw VarveException.failed(
            "%s has the columns '%s' and '%s', which would become one. Rename one at the source.",
            slice.where(), twin, name);
      }
      int sequencePart =
          Math.max(
              Names.indexOf(capture.sequence(), name), Names.indexOf(capture.sequence(), current));
      Optional<String> owner =
          capture.beforeImageOf(name, names).filter(column -> !slice.isEvents());
      if (capture.time() != null
          && (Names.same(capture.time(), name) || Names.same(capture.time(), current))) {
        time = i;
      } else if (sequencePart < 0 && owner.isPresent()) {
        oldValues.put(i, owner.get());
        continue;
      }
      if (sequencePart >= 0) {
        sequence.put(sequencePart, i);
      }
      // A key must stay in the rows, even if it also orders them.
      if (settings.isKey(name) || (sequencePart < 0 && !Objects.equals(time, i))) {
        data.add(i);
      }
    }
    FieldRoles roles =
        new FieldRoles(operation, time, List.copyOf(sequence.values()), data, oldValues);
    return slice.isImport() ? ImportedSlice.roles(slice, roles, settings, schema) : roles;
  }

  /** Throws {@link UnreadableInput} if a slice lacks a part of the key. */
  static void requireKey(Slice slice, TableSettings settings, Schema schema) {
    List<String> names = Field.names(slice.fields());
    List<String> current = names.stream().map(schema.renames()::column).toList();
    for (String key : settings.key()) {
      // Each event has been checked for its key, and a truncate needs none.
      if (!slice.isEvents() && !Names.contains(current, schema.renames().column(key))) {
        throw UnreadableInput.all(
            slice.inputs(),
            "the key column '%s' is not among its columns (%s).%s Correct 'key', or set 'columns' if it has no header"
                .formatted(key, Remarks.some(names), Names.suggestion(key, names)));
      }
    }
  }

  /** Whether the changelog can give a field's values back. */
  boolean isKept(int field, Slice slice) {
    return data.contains(field)
        || (!slice.isImport() && (sequence.contains(field) || Objects.equals(time, field)));
  }

  private static @Nullable Integer operation(
      Session session, Slice slice, TableSettings settings, Schema schema) {
    if (slice.form() == Slice.Form.REPLAYED) {
      return null;
    }
    if (slice.layout().flagged()) {
      return 0;
    }
    List<String> names = Field.names(slice.fields());
    String declared = settings.capture().operation();
    // A flattened event has taken its operation from that field already.
    if (declared != null && !(slice.isEvents() && Names.same(declared, "__op"))) {
      int index = Names.indexOf(names, declared);
      if (index < 0 && !slice.isLoad()) {
        throw UnreadableInput.all(
            slice.inputs(),
            "the operation column '%s' is not among its columns.%s Correct 'operation'"
                .formatted(declared, Names.suggestion(declared, names)));
      }
      return index < 0 ? null : index;
    }
    if (slice.isEvents()) {
      return null;
    }
    int flattened = Names.indexOf(names, "__op");
    int flag = names.contains("Op") ? names.indexOf("Op") : Names.indexOf(names, "op");
    int word = Names.indexOf(names, "operation");
    if (flattened >= 0) {
      return flattened;
    }
    if (slice.isLoad()) {
      boolean first = flag == 0 || (word == 0 && schema.indexOf("operation") < 0);
      return first
              && rowsWhere(
                      session,
                      slice,
                      0,
                      text -> Sql.of("upper(trim(%s)) NOT IN ('', 'I', 'INSERT')", text))
                  == 0
          ? 0
          : null;
    }
    if (flag >= 0) {
      return flag;
    }
    boolean holdsWords =
        word >= 0
            && schema.indexOf("operation") < 0
            && rowsWhere(session, slice, word, text -> Sql.of("%s IS NULL", Operations.parse(text)))
                    * 2
                <= rowsWhere(session, slice, word, text -> Sql.of("trim(%s) <> ''", text));
    return holdsWords ? word : null;
  }

  private static long rowsWhere(
      Session session, Slice slice, int field, UnaryOperator<Sql> condition) {
    Sql text = Sql.of("CAST(%s AS VARCHAR)", Slice.alias(field));
    return session.count(
        Sql.of("%s WHERE %s", slice.rows().relation(session), condition.apply(text)));
  }
}
