package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LoadPart;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The earliest and latest time among a part's rows, and what its repeated rows share. */
record PartFigures(
    long earliest, long latest, @Nullable String stamp, long batch, long ingestedAt) {
  static final PartFigures NONE = new PartFigures(0, 0, null, 0, 0);

  /** Those of the rows that a part repeats. */
  InputStats asStats(long rows, InputStats part) {
    return new InputStats(
        rows,
        0,
        0,
        part.dated(),
        part.time(),
        earliest,
        latest,
        part.end(),
        null,
        List.of(),
        Set.of());
  }

  /** By input, for rows as {@link TypedSlice#rows} gives them. */
  static Map<Long, PartFigures> of(
      Session session, Rows rows, RowContents contents, Map<Long, LoadPart> parts, boolean replay) {
    String timeField = contents.timeField();
    Sql stamp =
        timeField == null || !contents.maps().contains(AddedColumn.AS_WRITTEN)
            ? Sql.of("NULL::VARCHAR")
            : Sql.of(
                "arg_min_null(%s, stamp)", RepeatedRows.stamp(Sql.of("as_written"), timeField));
    SelectList sums =
        SelectList.of()
            .with("earliest", Sql.of("min(stamp)"))
            .with("latest", Sql.of("max(stamp)"))
            .with("unstamped", Sql.of("count(stamp) < count(*)"))
            .with("stamp_text", stamp)
            .with("batch", replay ? Sql.of("min(logged.batch)") : Sql.of("NULL::BIGINT"))
            .with(
                "ingested_at",
                replay ? Sql.of("epoch_us(min(logged.ingested_at))") : Sql.of("NULL::BIGINT"));
    Map<Long, PartFigures> figures = new HashMap<>();
    session.forEach(
        Sql.of(
            """
            SELECT input, min(earliest), max(latest), bool_or(unstamped), arg_min_null(stamp_text, earliest),
                   coalesce(min(batch), %s), coalesce(min(ingested_at), %s)
            FROM %s GROUP BY input\
            """,
            number(contents.state().attempt().batch()),
            number(Micros.now()),
            TaskRunner.of(session)
                .gather("dating", rows, (task, some) -> some.groupedBy(List.of("input"), sums))),
        row -> {
          LongSummaryStatistics times = new LongSummaryStatistics();
          if (row.getObject(2) != null) {
            times.accept(row.getLong(2));
            times.accept(row.getLong(3));
          }
          if (row.getBoolean(4)) {
            times.accept(requireNonNull(parts.get(row.getLong(1))).time());
          }
          figures.put(
              row.getLong(1),
              new PartFigures(
                  times.getMin(),
                  times.getMax(),
                  row.getString(5),
                  row.getLong(6),
                  row.getLong(7)));
        });
    return figures;
  }
}
