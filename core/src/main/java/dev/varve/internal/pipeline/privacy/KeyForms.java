package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.erasures.Recipe;
import dev.varve.internal.state.erasures.RecordedKeys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps erased and expired keys known once their column is hashed or computed. Their records are
 * hashes of the earlier form, from which the new one cannot be worked out. So a record is copied to
 * the new form when a row shows both.
 */
public final class KeyForms {
  private KeyForms() {}

  /**
   * The column of a protected slice that has a part of the key as it was before it was computed.
   */
  static String uncomputed(String part) {
    return "uncomputed " + Names.fold(part);
  }

  /** Likewise, before it was hashed. */
  static String unhashed(String part) {
    return "unhashed " + Names.fold(part);
  }

  /** Makes the copies that some rows call for, before those are checked against the records. */
  public static void carryOver(
      Session session,
      RecordedKeys records,
      List<Slice> slices,
      TableSettings settings,
      Renames applied) {
    Renames renames = applied.plus(settings.columns().renames());
    for (Recipe from : records.recipes(session)) {
      Recipe to = from.under(settings, applied);
      if (to.equals(from)) {
        continue;
      }
      List<Rows> pairs =
          slices.stream()
              .flatMap(slice -> pairs(session, slice, from, to, renames).stream())
              .toList();
      if (!pairs.isEmpty()) {
        records.copy(session, from, to, Rows.union(pairs));
      }
    }
  }

  /** Empty unless the slice has the key in both forms. */
  private static Optional<Rows> pairs(
      Session session, Slice slice, Recipe from, Recipe to, Renames renames) {
    List<String> fields = Field.names(slice.fields()).stream().map(renames::column).toList();
    List<String> columns = slice.rows().relation(session).columns();
    Map<Column, Sql> was = new LinkedHashMap<>();
    Map<Column, Sql> becomes = new LinkedHashMap<>();
    for (int i = 0; i < to.kinds().size(); i++) {
      String part = renames.column(to.columns().get(i));
      int field = Names.indexOf(fields, part);
      String earlier =
          to.wasComputed(i) && !from.wasComputed(i)
              ? uncomputed(part)
              : to.wasHashed(i) && !from.wasHashed(i) ? unhashed(part) : null;
      if (field < 0 || (earlier != null && !columns.contains(earlier))) {
        return Optional.empty();
      }
      Column column = new Column(part, Scalar.STRING, List.of(), List.of());
      Sql stored = Conversion.toText(Slice.alias(field), slice.fields().get(field).type());
      becomes.put(column, stored);
      was.put(column, earlier == null ? stored : identifier(earlier));
    }
    Schema key = new Schema(List.copyOf(was.keySet()), renames);
    return Optional.of(
        slice
            .rows()
            .select(
                SelectList.of()
                    .with(
                        "was", from.hash(key, (column, family) -> requireNonNull(was.get(column))))
                    .with(
                        "becomes",
                        to.hash(key, (column, family) -> requireNonNull(becomes.get(column))))));
  }
}
