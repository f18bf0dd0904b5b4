package dev.varve.internal.pipeline.source.events.position;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.CharUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a change's position in its source's log from Debezium's {@code source} block, as a text
 * that {@link dev.varve.internal.base.schema.Sequences} puts in order. A connector is known by its
 * fields, since a flattened event need not name it. Where a log has both, the commit's position
 * comes before the change's own.
 */
public final class LogPositions {
  /** The fields that are read here. */
  public static final Set<String> FIELDS =
      Set.of(
          "lsn",
          "sequence",
          "server_id",
          "file",
          "pos",
          "row",
          "ord",
          "commit_lsn",
          "change_lsn",
          "event_serial_no",
          "scn",
          "commit_scn",
          "lcr_position",
          "rs_id",
          "ssn",
          "vgtid",
          "shard",
          "mod_number",
          "receiver",
          "ts_hlc");

  private static final Pattern WALL_TIME_VERSION =
      Pattern.compile("3\\.([4-9]|\\d\\d).*|([4-9]|\\d\\d)\\..*");

  /**
   * XStream's two forms: an SCN of 6 or 8 bytes and two counters, for the commit and for the
   * change.
   */
  private static final Pattern LCR_POSITION =
      Pattern.compile(
          "(\\p{XDigit}{12})\\p{XDigit}{16}(\\p{XDigit}{12})\\p{XDigit}{18}|(\\p{XDigit}{16})\\p{XDigit}{16}(\\p{XDigit}{16})\\p{XDigit}{18}");

  /**
   * One number, or a range of them, in a GTID set such as {@code MySQL56/uuid:1-37:40,uuid:1-5}.
   */
  private static final Pattern GTID_RANGE =
      Pattern.compile(":(\\d{1,18})(?:-(\\d{1,18}))?(?=[:,]|$)");

  private LogPositions() {}

  /** A place in a binlog of MySQL or MariaDB, whichever tool has read it. */
  public static String binlog(String file, long offset, long row) {
    return file.substring(file.lastIndexOf('.') + 1) + " " + offset + " " + row;
  }

  /** Names the log. Positions in two logs cannot be compared. */
  static String server(JsonNode source) {
    String name = source.path("name").asText("");
    if (source.path("server_id").asLong() != 0) {
      return name + "/" + source.path("server_id").asText();
    }
    // Each of Vitess's shards has a binlog, and IBM i may count from 1 again in each receiver.
    String part = text(source, source.has("vgtid") ? "shard" : "receiver");
    return part.isEmpty() ? name : name + "/" + part;
  }

  /** Null if the block has none. {@code time} is the change's. */
  static @Nullable String of(JsonNode source, @Nullable Long time, MessageLocation place) {
    JsonNode lsn = source.get("lsn");
    if (lsn != null && !lsn.isNull()) {
      return lsn.isTextual() && lsn.textValue().contains(":")
          ? yugabyte(lsn.textValue())
          : postgres(source.path("sequence").asText(""), lsn.asText());
    }
    String file = source.path("file").asText("");
    if (!file.isEmpty()) {
      // Each of Cassandra's nodes has a commit log of its own, and the later write time wins.
      return file.contains("CommitLog-")
          ? null
          : binlog(file, source.path("pos").asLong(), source.path("row").asLong());
    }
    if (source.hasNonNull("ord")) {
      return mongo(source, place);
    }
    if (source.hasNonNull("commit_lsn") || source.hasNonNull("change_lsn")) {
      return commitAndChange(source);
    }
    if (source.hasNonNull("scn") || source.hasNonNull("lcr_position")) {
      return oracle(source);
    }
    if (source.hasNonNull("vgtid")) {
      return vitess(text(source, "vgtid"), text(source, "shard"));
    }
    if (source.hasNonNull("ts_hlc")) {
      return StringUtils.trimToNull(text(source, "ts_hlc"));
    }
    String sequence = text(source, "sequence");
    if (source.has("mod_number") || text(source, "connector").equals("spanner")) {
      // Spanner's commit time is its order, and the sequence starts again in each transaction.
      return time == null
          ? null
          : time
              + ":"
              + source.path("sequence").asLong()
              + ":"
              + source.path("mod_number").asLong();
    }
    if (sequence.startsWith("[")) {
      // The rows of PostgreSQL's incremental snapshots have only this.
      String own = StringUtils.strip(StringUtils.substringAfter(sequence, ','), " \"]");
      return StringUtils.isNumeric(own) ? postgres(sequence, own) : null;
    }
    return source.has("receiver") && StringUtils.isNumeric(sequence) ? sequence : null;
  }

  /** The previous commit's position, then the change's. The first is missing just after a start. */
  private static String postgres(String sequence, String lsn) {
    int from = 0;
    while (from < sequence.length()
        && !isDigit(sequence, from)
        && !sequence.startsWith("null", from)) {
      from++;
    }
    int to = from;
    while (to < sequence.length() && isDigit(sequence, to)) {
      to++;
    }
    return (to > from ? sequence.substring(from, to) : lsn) + " " + lsn;
  }

  /**
   * The gRPC connector writes {@code term:index:key:write:time}, where the key is only a cursor.
   */
  private static String yugabyte(String operation) {
    String[] parts = operation.split(":", -1);
    return parts[0]
        + ":"
        + parts[1]
        + (parts.length > 3 && StringUtils.isNumeric(parts[3]) ? ":" + parts[3] : "");
  }

  private static @Nullable String mongo(JsonNode source, MessageLocation place) {
    long ord = source.path("ord").asLong();
    // From 3.4 the time is the wall clock's, and its seconds are no longer those that ord counts
    // in.
    return ord < 0
            || (place.topic() != null
                && WALL_TIME_VERSION.matcher(text(source, "version")).matches())
        ? null
        : source.path("ts_ms").asLong() / 1000 + " " + ord;
  }

  /** SQL Server, Db2 and Informix. A snapshot's row has only the commit's position. */
  private static @Nullable String commitAndChange(JsonNode source) {
    String commit = lsn(source, "commit_lsn");
    String change = lsn(source, "change_lsn");
    if (change.isEmpty()) {
      return commit.isEmpty() ? null : commit;
    }
    return ((commit.isEmpty() ? change : commit)
            + " "
            + change
            + " "
            + text(source, "event_serial_no"))
        .stripTrailing();
  }

  private static String lsn(JsonNode source, String field) {
    String lsn = text(source, field);
    return lsn.equals("NULL") || lsn.equals("-1") ? "" : lsn;
  }

  private static @Nullable String oracle(JsonNode source) {
    String lcr = text(source, "lcr_position");
    if (!lcr.isEmpty()) {
      // The SCNs go in front, so that it can be compared with a snapshot's, which has nothing else.
      Matcher parts = LCR_POSITION.matcher(lcr);
      if (!parts.matches()) {
        return lcr;
      }
      int commit = parts.group(1) == null ? 3 : 1;
      return new BigInteger(parts.group(commit), 16)
          + " "
          + new BigInteger(parts.group(commit + 1), 16)
          + " "
          + lcr;
    }
    String scn = text(source, "scn");
    if (!StringUtils.isNumeric(scn)) {
      return null;
    }
    // OpenLogReplicator names no commit, and LogMiner may name the one before.
    String commit = text(source, "commit_scn");
    boolean committedLater =
        StringUtils.isNumeric(commit) && new BigInteger(commit).compareTo(new BigInteger(scn)) > 0;
    String record = text(source, "rs_id").strip();
    return (committedLater ? commit : scn)
        + " "
        + scn
        + (record.isEmpty() ? "" : " " + record + ":" + source.path("ssn").asLong());
  }

  /**
   * How many transactions the shard has had, or all shards if none is named. That survives a
   * failover.
   */
  private static @Nullable String vitess(String vgtid, String shard) {
    JsonNode shards;
    try {
      shards = vgtid.isEmpty() ? Json.object() : Json.read(vgtid, JsonNode.class);
    } catch (UncheckedIOException e) {
      throw new BadMessage("its position vgtid, '%s', cannot be read", vgtid);
    }
    long count = 0;
    for (JsonNode each : shards) {
      if (shard.isEmpty() || text(each, "shard").equals(shard)) {
        Matcher range = GTID_RANGE.matcher(text(each, "gtid"));
        while (range.find()) {
          count +=
              range.group(2) == null
                  ? 1
                  : Long.parseLong(range.group(2)) - Long.parseLong(range.group(1)) + 1;
        }
      }
    }
    return count > 0 ? Long.toString(count) : null;
  }

  private static String text(JsonNode block, String field) {
    return block.path(field).asText("");
  }

  private static boolean isDigit(String text, int index) {
    return CharUtils.isAsciiNumeric(text.charAt(index));
  }
}
