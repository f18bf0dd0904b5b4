package dev.varve.database.capture;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.StreamFeed;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.StampLimit;
import dev.varve.internal.state.runs.Freshness;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table's input from one round: a copy of the table, or its changes up to a log position. */
final class DatabaseFeed extends StreamFeed {
  private final DatabaseSettings database;
  private final TargetTable target;
  private final LiveSource.Rows rows;
  private final long bytes;
  private final @Nullable Bookmark before;
  private final boolean isCopy;
  private Bookmark after;

  private DatabaseFeed(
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

  static DatabaseFeed ofCopy(
      DatabaseSettings database, TargetTable target, Copy copy, @Nullable Bookmark before) {
    TableName name = target.table().name();
    return new DatabaseFeed(
        database, target, copy.rows(name), copy.bytes(name), before, copy.bookmark(name), true);
  }

  static DatabaseFeed ofChanges(
      DatabaseSettings database,
      TargetTable target,
      SpooledChanges changes,
      Bookmark before,
      String end) {
    // A new shape that calls for a copy is recorded only with that copy.
    SourceTable table = target.table();
    String shape = table.copyReason() == null ? table.shape() : before.copied().shape();
    return new DatabaseFeed(
        database, target, changes, changes.bytes(), before, before.at(end, shape), false);
  }

  /** The table's bookmark once this batch is committed. */
  Bookmark after() {
    return after;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  protected boolean continues(TableState table) {
    return Bookmark.of(table.entries()).equals(Optional.ofNullable(before));
  }

  @Override
  protected Input input(long id, TableState table, Remarks remarks) {
    return isCopy ? asLoad(id, table, remarks) : new Input(id, origin(), null, null, null);
  }

  @Override
  protected DecodedRows decode(Session session, Input input, Remarks remarks) {
    return rows.decode(session, input, remarks).withKey(target.settings().key());
  }

  /**
   * A copy as a full load. It is dated after every logged change, whatever the database's clock
   * says, and never far in the future.
   */
  private Input asLoad(long id, TableState table, Remarks remarks) {
    Bookmark.Copied copied = after.copied();
    long clock = StampLimit.now().orClock(copied.time());
    long time = Math.max(clock, Freshness.newestChange(table.entries()).orElse(0) + 1);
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
