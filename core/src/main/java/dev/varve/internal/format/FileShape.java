package dev.varve.internal.format;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.parquet.Rewriter;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;

/**
 * A description of the data files that a commit needs, complete enough for any machine to write
 * them.
 *
 * @param hiddenFields columns that only a {@link Rewriter} writes
 */
public record FileShape(
    List<StoredField> fields,
    List<HiddenField> hiddenFields,
    Storage storage,
    Partitioning partitioning,
    long rowGroupRows)
    implements Serializable {
  /** DuckDB's own. */
  public static final long USUAL_ROW_GROUP = 122_880;

  private static final long LEAST_ROW_GROUP = 16_384;

  public FileShape(
      List<StoredField> fields,
      List<HiddenField> hiddenFields,
      Storage storage,
      Partitioning partitioning) {
    this(fields, hiddenFields, storage, partitioning, USUAL_ROW_GROUP);
  }

  /**
   * With row groups small enough that each core gets one of so many rows. Cores cannot share one.
   */
  public FileShape withRowGroupPerCore(Session session, long rows) {
    long each = 1 + rows / session.cores().count();
    return new FileShape(
        fields,
        hiddenFields,
        storage,
        partitioning,
        Math.min(USUAL_ROW_GROUP, Math.max(LEAST_ROW_GROUP, each)));
  }

  /**
   * Leaves out the nested columns that are not among those that have values. Such a column is slow
   * to write even if it is empty. To readers, it was added after the file.
   */
  public FileShape withoutEmpty(Collection<String> filled) {
    List<String> names = List.copyOf(filled);
    List<StoredField> kept =
        fields.stream()
            .filter(field -> !field.type().isNested() || Names.contains(names, field.name()))
            .toList();
    return new FileShape(kept, hiddenFields, storage, partitioning, rowGroupRows);
  }

  /** A file holds one partition. */
  public interface Partitioning extends Serializable {
    /** SQL for each partition value, over the table's column names. */
    List<Sql> values(Session session);

    static Partitioning by(List<Sql> values) {
      return session -> values;
    }
  }
}
