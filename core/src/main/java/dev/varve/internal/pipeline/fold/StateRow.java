package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.SelectList;

/** An event that changed its key's row. The README.md of the fold's SQL explains the columns. */
public final class StateRow {
  private StateRow() {}

  public static RowShape shape(Schema schema) {
    return new RowShape(
        "states",
        SelectList.ofAliases(schema.aliases())
            .and("n", "t", "op", "period", "tier", "input", "row_no", "next_period"));
  }
}
