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
    Partitioning partitioning) {

  /** A file holds one partition. */
  public interface Partitioning extends Serializable {
    /** SQL for each partition value, over the table's column names. */
    List<String> values(Session session);

    static Partitioning by(List<String> values) {
      return session -> values;
    }
  }
}
