package dev.varve.database.mongo;

import static java.util.Objects.requireNonNull;

import dev.varve.database.capture.Bookmark;
import dev.varve.database.capture.ChangeStream;
import dev.varve.database.debezium.Connector;
import dev.varve.database.debezium.Messages;
import dev.varve.internal.format.TableName;
import io.debezium.connector.mongodb.ResumeTokens;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.kafka.connect.source.SourceRecord;
import org.bson.BsonTimestamp;
import org.jspecify.annotations.Nullable;

/** A database's change stream. A point is a cluster time, which a transaction's changes share. */
final class Oplog implements ChangeStream {
  /** An oplog has a size, not an age, so an idle collection must keep close to its end. */
  private static final long MOST_SECONDS_BEHIND = Duration.ofMinutes(10).toSeconds();

  private final Connector engine;
  private final LongSupplier lastWrite;
  private final Messages messages = Messages.standard();
  private long lastChange;
  private @Nullable Object lastHeartbeat;

  /** The time up to which the server has said that there is nothing more. */
  private long idleAt;

  Oplog(Map<String, String> connector, String start, LongSupplier lastWrite) {
    this.lastWrite = lastWrite;
    this.lastChange = time(start) - 1;
    connector.put("snapshot.mode", "no_data");
    // A document that is looked up afterwards may be newer than its change, and spoil the history.
    connector.put("capture.mode", "change_streams");
    connector.put("heartbeat.interval.ms", "1");
    connector.put("cursor.max.await.time.ms", "100");
    // Debezium can check only a resume token. The survey has checked this time.
    connector.put("internal.log.position.check.enable", "false");
    BsonTimestamp from = new BsonTimestamp(time(start));
    this.engine = new Connector(connector, Map.of("sec", from.getTime(), "ord", from.getInc()));
  }

  static String point(long time) {
    return "%016X".formatted(time);
  }

  static long time(String point) {
    return Long.parseUnsignedLong(point, 16);
  }

  @Override
  public @Nullable SourceRecord poll() {
    return engine.poll();
  }

  @Override
  public Messages messages() {
    return messages;
  }

  @Override
  public String mark() {
    return point(lastWrite.getAsLong() + 1);
  }

  @Override
  public @Nullable String boundary(SourceRecord record, @Nullable String mark) {
    if (Messages.tableOf(record) != null) {
      long previous = lastChange;
      lastChange = timeOf(record);
      lastHeartbeat = null;
      return lastChange > previous ? point(lastChange) : null;
    }
    // A heartbeat may also follow one of a transaction's changes. Only an idle stream repeats one.
    Object token = record.sourceOffset().get("resume_token");
    boolean idle = token != null && token.equals(lastHeartbeat);
    lastHeartbeat = token;
    if (token == null) {
      return null;
    }
    long time = ResumeTokens.getTimestamp(ResumeTokens.fromBase64(token.toString())).getValue();
    idleAt = idle ? time : idleAt;
    return idle || time > lastChange ? point(Math.max(time, lastChange + 1)) : null;
  }

  @Override
  public boolean hasReached(String mark, String boundary) {
    return Math.max(time(boundary), idleAt + 1) >= time(mark);
  }

  @Override
  public boolean isNew(SourceRecord change, Bookmark table) {
    return timeOf(change) >= time(table.taken());
  }

  @Override
  public String sequence(SourceRecord change) {
    BsonTimestamp time = new BsonTimestamp(timeOf(change));
    return time.getTime() + " " + time.getInc();
  }

  @Override
  public Set<TableName> toMoveOn(Map<TableName, Bookmark> idle, String point, String furthest) {
    return Bookmark.where(
        idle, table -> (time(point) - time(table.taken())) >> 32 > MOST_SECONDS_BEHIND);
  }

  @Override
  public void close() {
    engine.close();
  }

  private static long timeOf(SourceRecord change) {
    Map<String, ?> offset = change.sourceOffset();
    return new BsonTimestamp(
            ((Number) requireNonNull(offset.get("sec"))).intValue(),
            ((Number) requireNonNull(offset.get("ord"))).intValue())
        .getValue();
  }
}
