package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Output;
import dev.varve.internal.pipeline.fold.VersionRow;
import java.util.List;

/**
 * A row as a mirror or a history holds it. A history's is a {@link VersionRow} with more columns.
 *
 * <ul>
 *   <li>{@code live}: whether it is its key's present row
 *   <li>{@code open}: whether nothing has ended it. A recorded delete can be open, but is not live
 *   <li>{@code t}: when it ended, or else when it began
 *   <li>{@code file_no} and {@code pos}: which of the files that were read has it, and where
 * </ul>
 */
final class StoredRow {
  private StoredRow() {}

  static RowShape shape(List<Sql> aliases, Output output) {
    SelectList columns = SelectList.ofAliases(aliases);
    if (output == Output.HISTORY) {
      columns.and(VersionRow.COLUMNS);
    }
    return new RowShape("stored rows", columns.and("live", "open", "t", "file_no", "pos"));
  }

  /** As a fold takes them: see {@link FoldInput#stored}. */
  static RowShape marked(List<Sql> aliases, Output output) {
    return shape(aliases, output).and("late", "keys_only");
  }
}
