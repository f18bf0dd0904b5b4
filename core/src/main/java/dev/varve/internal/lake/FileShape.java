package dev.varve.internal.lake;

import dev.varve.internal.sql.Session;
import java.io.Serializable;
import java.util.List;

/**
 * All that it takes to write files for a commit, on any machine.
 *
 * @param hiddenFields columns that only a {@link Rewriter} writes
 */
public record FileShape(
    List<StoredField> fields,
    List<HiddenField> hiddenFields,
    Storage storage,
    Partitioning partitioning,
    long rowGroupRows) {
  /** DuckDB's own. */
  private static final long USUAL_ROW_GROUP = 122_880;

  private static final long LEAST_ROW_GROUP = 16_384;

  public FileShape(
      List<StoredField> fields,
      List<HiddenField> hiddenFields,
      Storage storage,
      Partitioning partitioning) {
    this(fields, hiddenFields, storage, partitioning, USUAL_ROW_GROUP);
  }

  /** For rows that are about to be read again. Only one core can read a row group. */
  public FileShape sharedAmongCores(long rows) {
    long each = 1 + rows / Runtime.getRuntime().availableProcessors();
    return new FileShape(
        fields,
        hiddenFields,
        storage,
        partitioning,
        Math.min(USUAL_ROW_GROUP, Math.max(LEAST_ROW_GROUP, each)));
  }

  /** A file holds one partition. */
  public interface Partitioning extends Serializable {
    /** SQL for each partition value, over the table's column names. */
    List<String> values(Session session);

    static Partitioning by(List<String> values) {
      return session -> values;
    }
  }
}
