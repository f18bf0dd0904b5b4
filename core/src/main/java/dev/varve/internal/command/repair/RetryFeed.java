package dev.varve.internal.command.repair;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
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
    Corrections rejects =
        new Corrections(
            session,
            name,
            settings,
            table.schema(),
            new Rejects(catalog).standing(name, table.entries(), table.retractions()),
            corrections);
    Set<Long> wanted = rejects.inputs();
    return new BatchReader() {
      @Override
      public Delivery read() {
        Map<Long, Input> inputs = retriesOf(wanted, table);
        DecodedRows rows =
            rejects.decode(new RejectDecoder(session, settings, table), inputs, remarks);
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
}
