package dev.varve.internal.pipeline.source;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a table from sources' tables that are read each by itself, as folders and a database's
 * tables are. They take turns, and each sees only its own shard's part of the ledger.
 */
public final class OriginFeeds implements Feed {
  /**
   * One origin's feed.
   *
   * @param origin null for events, which name their own origins and shards
   * @param accepted whether the source has made sure that the table may take it
   */
  public record Member(@Nullable TableOrigin origin, Feed feed, boolean accepted) {}

  private final From from;
  private final Function<TableState, List<Member>> members;
  private final long bytes;
  private int turn;

  /**
   * The first id in the last batch of the member whose turn it is, once that has been read; else 0.
   */
  private long lastBatch;

  /** {@code members} must give the same ones, in the same order, for each batch of a round. */
  public OriginFeeds(From from, Function<TableState, List<Member>> members, long bytes) {
    this.from = from;
    this.members = members;
    this.bytes = bytes;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    Reader reader = new Reader(session, table, remarks);
    // Another source may feed other shards, so only the member's own entries show a commit.
    if (lastBatch != 0
        && LedgerEntry.nextId(reader.stateOf(reader.all.get(turn)).entries()) > lastBatch) {
      turn++;
    }
    lastBatch = 0;
    return reader;
  }

  private final class Reader implements BatchReader {
    private final Session session;
    private final TableState table;
    private final Remarks remarks;
    private final List<Member> all;
    private @Nullable BatchReader current;

    Reader(Session session, TableState table, Remarks remarks) {
      this.session = session;
      this.table = table;
      this.remarks = remarks;
      this.all = members.apply(table);
    }

    @Override
    public Delivery read() {
      for (; turn < all.size(); turn++) {
        Member member = all.get(turn);
        TableOrigin origin = member.origin();
        String shard = shardOf(member);
        if (current == null) {
          current = member.feed().nextBatch(session, stateOf(member), remarks);
        }
        Delivery own = current.read();
        boolean others = turn + 1 < all.size();
        if (!own.isEmpty() || !own.seenAgain().isEmpty() || own.more() || !others) {
          lastBatch = own.more() || !others ? 0 : table.nextId();

          DecodedRows rows =
              origin == null || own.inputs().isEmpty()
                  ? own.rows()
                  : own.rows().from(OriginSeen.undated(origin, shard, member.accepted()));
          return (shard.isEmpty() ? own : own.inShard(shard)).with(rows, own.more() || others);
        }
        close();
      }
      return Delivery.NOTHING;
    }

    private String shardOf(Member member) {
      return member.origin() == null ? "" : table.origins().shardOf(member.origin(), from);
    }

    private TableState stateOf(Member member) {
      String shard = shardOf(member);
      return shard.isEmpty() ? table : table.asShard(shard);
    }

    @Override
    public void setAside(InputProblem problem) {
      if (current == null) {
        throw problem;
      }
      current.setAside(problem);
    }

    @Override
    public boolean setAsideDamaged() {
      return current != null && current.setAsideDamaged();
    }

    @Override
    public boolean setAsideChanged() {
      return current != null && current.setAsideChanged();
    }

    @Override
    public boolean takeLess() {
      return current != null && current.takeLess();
    }

    @Override
    public List<String> paths() {
      return current == null ? List.of() : current.paths();
    }

    @Override
    public void close() {
      if (current != null) {
        current.close();
        current = null;
      }
    }
  }
}
