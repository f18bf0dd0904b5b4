package dev.varve.internal.pipeline.source.events.dialects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The messages of tools that Varve does not read. Each is rejected under its tool's name: stored as
 * a row, a delete would be data.
 */
public final class UnreadEnvelope implements Dialect {
  /** The shape of one tool's messages, which all have a certain member. */
  private record Shape(String member, String name, Predicate<JsonNode> fits) {}

  private static final Set<String> WAL2JSON =
      Set.of(
          "action",
          "change",
          "xid",
          "timestamp",
          "lsn",
          "nextlsn",
          "origin",
          "schema",
          "table",
          "columns",
          "identity",
          "pk",
          "transactional",
          "prefix",
          "content");
  private static final Set<String> CHANGEFEED =
      Set.of("after", "before", "key", "topic", "updated", "mvcc_timestamp", "op", "ts_ns");
  private static final Set<String> ATTRIBUTE_TYPES =
      Set.of("S", "N", "B", "SS", "NS", "BS", "M", "L", "NULL", "BOOL");

  private static final List<Shape> SHAPES =
      List.of(
          new Shape("change", "wal2json", UnreadEnvelope::isWal2jsonTransaction),
          new Shape("action", "wal2json", UnreadEnvelope::isWal2jsonAction),
          shape("dynamodb", "DynamoDB Streams", "/eventName", "/dynamodb/Keys"),
          new Shape(
              "Item", "a DynamoDB export", row -> row.size() == 1 && isItem(row.path("Item"))),
          new Shape(
              "Keys", "a DynamoDB export", row -> row.has("Metadata") && isItem(row.path("Keys"))),
          shape("specversion", "CloudEvents", "/id", "/source", "/type"),
          new Shape("after", "a CockroachDB changefeed", UnreadEnvelope::isChangefeed),
          new Shape("resolved", "a CockroachDB changefeed", UnreadEnvelope::isResolvedTime),
          shape("__crdb__", "a CockroachDB changefeed"),
          shape("length", "a CockroachDB changefeed", "/payload/0/after"),
          new Shape("u", "TiCDC's open protocol", row -> isOpenProtocol(row, "u")),
          new Shape("d", "TiCDC's open protocol", row -> isOpenProtocol(row, "d")),
          shape("commitTs", "TiCDC's simple protocol", "/buildTs", "/version", "/type"),
          shape("_tidb_op", "TiCDC's Avro protocol", "/_tidb_commit_ts"),
          shape("headers", "Qlik Replicate", "/headers/operation", "/headers/changeSequence"),
          shape("magic", "Qlik Replicate", "/messageSchemaId", "/message"),
          shape("message", "Qlik Replicate", "/message/headers/changeSequence"),
          shape("lineage", "Qlik Replicate", "/tableStructure/tableColumns"),
          shape(
              "op_type",
              "Confluent's Oracle CDC connector",
              "/table",
              "/scn",
              "/op_ts",
              "/current_ts"),
          shape("meta", "SharePlex", "/meta/op", "/meta/table", "/meta/scn"),
          shape("metadata", "Striim", "/metadata/OperationName", "/metadata/TableName"),
          shape("mods", "a Spanner change stream", "/modType", "/tableName"),
          shape("mods", "a Spanner change stream", "/mod_type", "/table_name"),
          shape("ChangeEventHeader", "Salesforce", "/ChangeEventHeader/changeType"),
          shape("old_record", "Supabase", "/type", "/schema", "/table", "/record"),
          shape("_airbyte_data", "Airbyte", "/_airbyte_emitted_at"),
          new Shape("record", "Airbyte or Singer", UnreadEnvelope::isRecordMessage),
          new Shape("op", "Flink's changelog format", UnreadEnvelope::isFlinkChange),
          new Shape("data", "Flink's Canal or Maxwell format", UnreadEnvelope::isFlinkCopy),
          shape("encrypted", "Maxwell with encryption", "/encrypted/iv", "/encrypted/bytes"),
          shape("Records", "AWS Lambda or Kinesis", "/Records/0/eventSource"),
          shape("Records", "Kinesis", "/Records/0/SequenceNumber", "/Records/0/Data"),
          shape("Records", "DynamoDB Streams", "/Records/0/dynamodb"),
          shape("SequenceNumber", "Kinesis", "/PartitionKey", "/Data"),
          shape("kinesis", "Kinesis", "/kinesis/data", "/kinesis/sequenceNumber"),
          shape("rawData", "Firehose's error output", "/attemptsMade", "/errorCode"),
          shape("logEvents", "CloudWatch Logs", "/messageType", "/logGroup"),
          shape("TopicArn", "SNS", "/Type", "/MessageId", "/Message"),
          shape("tstype", "kcat -J", "/topic", "/partition", "/offset", "/payload"));

  /** Their envelope is Debezium's, but each value is a cell, and an update has only some cells. */
  private static final Map<String, String> CONNECTORS =
      Map.of(
          "cassandra", "Debezium's Cassandra connector",
          "dse", "Debezium's Cassandra connector",
          "scylla", "ScyllaDB's connector",
          "yugabytedb", "YugabyteDB's gRPC connector");

  /** Fails for an envelope that only looks like those of Debezium's other connectors. */
  public static void refuseLookalike(JsonNode source) {
    String name = CONNECTORS.get(source.path("connector").asText(""));
    if (name != null) {
      throw refusal(name);
    }
    if (source.has("table_name") && source.path("origin").asText("").equals("cockroachdb")) {
      throw refusal("a CockroachDB changefeed");
    }
  }

  /** Whether a message is in one of these envelopes, whose table is then not known. */
  public static boolean holds(Message message) {
    return message.value() != null && nameOf(message.value().payload()) != null;
  }

  @Override
  public boolean recognises(JsonNode value) {
    return nameOf(value) != null;
  }

  @Override
  public List<Event> events(MessagePart value, Message message, RowReader rows) {
    throw refusal(requireNonNull(nameOf(value.payload())));
  }

  private static BadMessage refusal(String name) {
    return new BadMessage(
        "it is a message of %s, which Varve does not read; convert it to Debezium's envelope or to"
            + " plain rows",
        name);
  }

  private static @Nullable String nameOf(JsonNode value) {
    for (Shape shape : SHAPES) {
      if (value.has(shape.member()) && shape.fits().test(value)) {
        return shape.name();
      }
    }
    return null;
  }

  /** One that is known by having more members, given as JSON pointers. */
  private static Shape shape(String member, String name, String... pointers) {
    return new Shape(
        member, name, value -> Stream.of(pointers).noneMatch(at -> value.at(at).isMissingNode()));
  }

  private static boolean isWal2jsonTransaction(JsonNode value) {
    return value.path("change").isArray()
        && value.path("change").valueStream().allMatch(change -> change.has("kind"))
        && Envelopes.hasOnly(value, WAL2JSON);
  }

  private static boolean isWal2jsonAction(JsonNode value) {
    return Envelopes.hasOnly(value, WAL2JSON)
        && switch (value.path("action").asText()) {
          case "I", "U", "D" -> value.path("columns").isArray() || value.path("identity").isArray();
          case "B", "C" -> !value.has("table") && !value.has("content");
          case "T" -> value.has("table");
          case "M" -> value.has("prefix");
          default -> false;
        };
  }

  /** DynamoDB wraps each value in an object that names its type. */
  private static boolean isItem(JsonNode item) {
    return !item.isEmpty()
        && item.valueStream()
            .allMatch(
                value ->
                    value.isObject()
                        && value.size() == 1
                        && Envelopes.hasOnly(value, ATTRIBUTE_TYPES));
  }

  private static boolean isChangefeed(JsonNode value) {
    JsonNode after = value.path("after");
    return (after.isObject() || after.isNull())
        && (!value.has("op") || value.has("ts_ns"))
        && (!value.has("key") || value.path("key").isContainerNode())
        && Envelopes.hasOnly(value, CHANGEFEED);
  }

  private static boolean isResolvedTime(JsonNode value) {
    return value.size() == 1 && value.path("resolved").asText().matches("\\d+\\.\\d{10}");
  }

  /** Each column is an object with a type code and a value. */
  private static boolean isOpenProtocol(JsonNode value, String image) {
    return !value.path(image).isEmpty()
        && Envelopes.hasOnly(value, Set.of("u", "p", "d"))
        && value
            .path(image)
            .valueStream()
            .allMatch(cell -> cell.path("t").isNumber() && cell.has("v"));
  }

  private static boolean isRecordMessage(JsonNode value) {
    return value.path("type").asText().equals("RECORD")
        && value.path("record").isObject()
        && (value.has("stream") || value.path("record").has("stream"));
  }

  /** Flink writes only these two of their members, and an update as a delete and an insert. */
  private static boolean isFlinkCopy(JsonNode value) {
    return value.size() == 2
        && value.path("data").isContainerNode()
        && Set.of("insert", "delete").contains(Names.fold(value.path("type").asText()));
  }

  private static boolean isFlinkChange(JsonNode value) {
    return value.size() == 2
        && value.path("data").isObject()
        && Set.of("+I", "-U", "+U", "-D").contains(value.path("op").asText());
  }
}
