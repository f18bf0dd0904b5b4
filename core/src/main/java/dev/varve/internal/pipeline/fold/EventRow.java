package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;

/** One thing that happened to one key. The README.md of the fold's SQL explains the columns. */
public final class EventRow {
  private static final Sql NO_TEXT = Sql.of("NULL::VARCHAR");
  private static final Sql ZERO = Sql.of("0::BIGINT");

  private EventRow() {}

  /** The defaults are those of an event that comes from no input. */
  public static RowShape shape(Schema schema) {
    return new RowShape(
        "events",
        SelectList.ofAliases(schema.aliases())
            .and("op", "period", "tier")
            .with("seq", NO_TEXT)
            .and("stamp")
            .with("name_rank", ZERO)
            .with("row_no", ZERO)
            .with("path_rank", ZERO)
            .and("t")
            .with("missing", Sql.of("NULL::VARCHAR[]"))
            .with("moves", Sql.FALSE)
            .with("link", NO_TEXT)
            .with("input", ZERO)
            .with("place", ZERO)
            .with("server", NO_TEXT)
            .with("snapshot", Sql.FALSE)
            .with("part", Sql.of("NULL::INTEGER"))
            .with("patch", NO_TEXT)
            .with("last_period", Sql.of("NULL::INTEGER"))
            .with("captured", Sql.of("NULL::BIGINT"))
            .with("stream", Sql.of("NULL::INTEGER"))
            .with("stream_rank", Sql.of("0"))
            .with("inserts", Sql.FALSE)
            .with("moved_back", Sql.FALSE)
            .with("erased", Sql.FALSE));
  }
}
