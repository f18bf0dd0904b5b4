package dev.varve.database.capture;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.runs.Freshness;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A table's part of one round: a copy of it, or its changes up to a point. */
final class BatchFeed implements Feed {
  private final DatabaseSettings database;
  private final TargetTable target;
  private final LiveSource.Rows rows;
  private final long bytes;
  private final @Nullable Bookmark before;
  private final boolean isCopy;
  private Bookmark after;
  private boolean outrun;

  private BatchFeed(
      DatabaseSettings database,
      TargetTable target,
      LiveSource.Rows rows,
      long bytes,
      @Nullable Bookmark before,
      Bookmark after,
      boolean isCopy) {
    this.database = database;
    this.target = target;
    this.rows = rows;
    this.bytes = bytes;
    this.before = before;
    this.after = after;
    this.isCopy = isCopy;
  }

  static BatchFeed ofCopy(
      DatabaseSettings database, TargetTable target, Copy copy, @Nullable Bookmark before) {
    TableName name = target.table().name();
    return new BatchFeed(
        database, target, copy.rows(name), copy.bytes(name), before, copy.bookmark(name), true);
  }

  static BatchFeed ofChanges(
      DatabaseSettings database, TargetTable target, Changes changes, Bookmark before, String end) {
    // A new shape that calls for a copy is recorded only with that copy.
    SourceTable table = target.table();
    String shape = table.copyReason() == null ? table.shape() : before.copied().shape();
    return new BatchFeed(
        database, target, changes, changes.bytes(), before, before.at(end, shape), false);
  }

  /** The table's bookmark once this batch is committed. */
  Bookmark after() {
    return after;
  }

  /** Whether another run had moved the table on, so that this batch was dropped. */
  boolean wasOutrun() {
    return outrun;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public <T> T next(
      Session session, TableState table, Remarks remarks, Function<Delivery, T> stage) {
    outrun = !Bookmark.of(table.entries()).equals(Optional.ofNullable(before));
    if (outrun) {
      return stage.apply(Delivery.NOTHING);
    }
    long id = LedgerEntry.nextId(table.entries());
    Input input = isCopy ? load(id, table, remarks) : new Input(id, origin(), null, null, null);
    DecodedRows decoded = rows.decode(session, input, remarks);
    try {
      return stage.apply(
          new Delivery(
              List.of(input), decoded.withKey(target.settings().key()), List.of(), false, false));
    } catch (UnreadableInput e) {
      throw VarveException.failed(
          "Cannot read %s: %s.", database, String.join("; ", e.reasons().values()));
    }
  }

  /** A copy holds all that came before it, even if the database's clock says otherwise. */
  private Input load(long id, TableState table, Remarks remarks) {
    Bookmark.Copied copied = after.copied();
    long time = Math.max(copied.time(), Freshness.newestChange(table.entries()).orElse(0) + 1);
    after =
        new Bookmark(
            after.log(),
            after.taken(),
            new Bookmark.Copied(time, copied.snapshot(), copied.shape()));
    if (before != null) {
      remarks.note("Copied it again, as " + target.table().copyReason() + ".");
    }
    String lane = database.toString();
    return new Input(id, origin(), time, new LoadRole(lane, lane, true, id, null, false), null);
  }

  private Origin origin() {
    return Origin.ofPosition(database.toString(), after.position(before), bytes);
  }
}
