package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.SelectList;
import java.util.List;

/** A row of a history. The README.md of the fold's SQL explains the columns. */
public final class VersionRow {
  /** Those besides the source's. */
  public static final List<String> COLUMNS =
      List.of("valid_from", "valid_to", "ended_by", "is_deleted");

  private VersionRow() {}

  public static RowShape shape(Schema schema) {
    return new RowShape("versions", SelectList.ofAliases(schema.aliases()).and(COLUMNS));
  }
}
