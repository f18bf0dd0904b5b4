package dev.varve.internal.command.repair;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.replay.RejectDecoder;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.InputProblem;
import dev.varve.internal.pipeline.source.RejectsUnchanged;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A table's rejects as input. Each input's rejects become a new input that stands in its place on
 * the timeline, and that takes over those which still fail.
 */
public final class RetryFeed implements Feed {
  private final Catalog catalog;
  private final TableName name;
  private final TableSettings settings;
  private final @Nullable Path corrections;

  /** The lines of {@code corrections} replace the raw text of the rejects that they name. */
  public RetryFeed(
      Catalog catalog, TableName name, TableSettings settings, @Nullable Path corrections) {
    this.catalog = catalog;
    this.name = name;
    this.settings = settings;
    this.corrections = corrections;
  }

  @Override
  public long bytes() {
    return 0;
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    Sql rejects =
        session.keep(
            "rejects",
            withCorrections(
                session,
                new Rejects(catalog).standing(name, table.entries(), table.retractions())));
    Set<Long> wanted =
        new TreeSet<>(
            session.list(Sql.of("SELECT DISTINCT input FROM %s", rejects), row -> row.getLong(1)));
    return new BatchReader() {
      @Override
      public Delivery read() {
        Map<Long, Input> inputs = retriesOf(wanted, table);
        DecodedRows rows =
            new RejectDecoder(session, settings, table).decode(rejects, inputs, remarks);
        return Delivery.of(List.copyOf(inputs.values()), rows);
      }

      @Override
      public void setAside(InputProblem problem) {
        if (problem instanceof RejectsUnchanged unchanged) {
          unchanged.reasons().forEach(remarks::note);
          wanted.removeAll(unchanged.inputs());
        } else if (problem instanceof UnreadableInput unreadable) {
          throw VarveException.internal("Cannot read the rejects of %s.", unreadable.summary());
        } else {
          throw problem;
        }
      }
    };
  }

  /** A new input for each one whose rejects are wanted, by the id of the old one. */
  private static Map<Long, Input> retriesOf(Set<Long> wanted, TableState table) {
    Map<Long, Input> inputs = new LinkedHashMap<>();
    long firstId = LedgerEntry.nextId(table.entries());
    for (LedgerEntry entry : table.entries()) {
      if (wanted.contains(entry.id())) {
        inputs.put(
            entry.id(),
            new Input(
                firstId + inputs.size(),
                entry.origin(),
                entry.contents().time(),
                entry.load() == null ? null : entry.part().role(),
                null,
                entry));
      }
    }
    return inputs;
  }

  private Sql withCorrections(Session session, Sql rejects) {
    if (corrections == null) {
      return Sql.of("FROM %s", rejects);
    }
    Sql correctedRows;
    try {
      correctedRows =
          session.keep(
              "corrections",
              Sql.of(
                  """
                  SELECT input, "row", last(raw) AS corrected
                  FROM read_json(%s, hive_partitioning = false,
                    columns = {table_name: 'VARCHAR', input: 'BIGINT', "row": 'BIGINT', raw: 'VARCHAR'})
                  WHERE table_name = %s OR CASE WHEN table_name IS NULL OR input IS NULL OR "row" IS NULL
                    THEN error('a field is missing') END
                  GROUP BY ALL\
                  """,
                  Sql.files(List.of(corrections)), literal(name.toString())));
    } catch (SqlFailure e) {
      throw VarveException.failed(
          "Cannot read %s as JSON lines of table_name, input, row and raw: %s",
          corrections, e.getMessage());
    }
    return Sql.of(
        """
        SELECT r.* REPLACE (coalesce(corrected, raw) AS raw) FROM %s r LEFT JOIN %s USING (input, "row")\
        """,
        rejects, correctedRows);
  }
}
