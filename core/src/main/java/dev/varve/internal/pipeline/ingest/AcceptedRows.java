package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.erasures.ErasedKeys;
import dev.varve.internal.state.erasures.Recipe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a batch that go into the changelog: those that passed their checks, less those of
 * erased keys.
 *
 * @param rows as {@link TypedSlice#rows} gives them; null if the batch has no slices
 * @param rejects leaves out those of erased keys
 * @param dropped how many rows of each input were left out, less the deletes that an import gained
 */
record AcceptedRows(@Nullable Rows rows, Rows.Step rejects, Map<Long, Long> dropped) {
  static AcceptedRows all(@Nullable Rows rows) {
    return new AcceptedRows(rows, (task, rejects) -> rejects, Map.of());
  }

  static AcceptedRows without(
      ErasedKeys erased,
      @Nullable Rows all,
      Session session,
      Schema schema,
      TableSettings settings,
      List<String> shards,
      Remarks remarks) {
    Rows hashes = Rows.in(erased.hashes());
    List<String> key = settings.key();
    List<Recipe> recipes = erased.recipes();
    Rows.Step rejects =
        (task, rows) ->
            rows.where(
                Sql.of(
                    "NOT %s",
                    new ErasedKeys(hashes.relation(task), recipes)
                        .inReject(schema, settings, shards)));
    if (all == null) {
      return new AcceptedRows(null, rejects, Map.of());
    }
    Rows.Step scrub =
        (task, rows) -> new ErasedKeys(hashes.relation(task), recipes).scrub(schema, key, rows);
    return new AcceptedRows(all.map(scrub), rejects, countDropped(session, all, scrub, remarks));
  }

  private static Map<Long, Long> countDropped(
      Session session, Rows all, Rows.Step scrub, Remarks remarks) {
    Relation counts =
        TaskRunner.of(session)
            .gather(
                "erased",
                all,
                (task, some) ->
                    Relation.ofQuery(
                        Sql.of(
                            """
                            SELECT input, count(*) AS dropped FROM %s ANTI JOIN %s kept USING (input, row_no)
                            GROUP BY input\
                            """,
                            some, scrub.apply(task, some)),
                        "input",
                        "dropped"));
    Map<Long, Long> dropped = new HashMap<>();
    session.forEach(
        Sql.of("FROM %s", counts), row -> dropped.merge(row.getLong(1), row.getLong(2), Long::sum));
    if (!dropped.isEmpty()) {
      remarks.note(
          "Besides the rows counted here, %s %d of erased keys."
              .formatted(
                  remarks.isDryRun() ? "would drop" : "dropped",
                  dropped.values().stream().mapToLong(Long::longValue).sum()));
    }
    return dropped;
  }
}
