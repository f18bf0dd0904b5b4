package dev.varve.internal.base.store;

import dev.varve.internal.base.util.Names;
import java.util.List;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * The columns and ranges of values that a statement needs of a Parquet file. They decide which of
 * its bytes are fetched, besides the footer.
 *
 * @param columns top-level ones; null for the whole file, which then need not be Parquet
 * @param ranges the statement's filters, which spare row groups
 */
public record ReadRequest(@Nullable List<Column> columns, List<Range> ranges) {
  static final ReadRequest WHOLE = new ReadRequest(null, List.of());

  /** A column by its field id, or by its name in a file that has no ids. */
  public record Column(int id, String name, boolean onlyByName) {
    boolean is(SchemaElement stored) {
      boolean byId = stored.isSetField_id() && !onlyByName;
      return byId ? stored.getField_id() == id : Names.same(stored.getName(), name);
    }
  }

  /** Inclusive ends, as {@link Long} or {@link String}. */
  public record Range(Column column, Object lower, Object upper) {}
}
