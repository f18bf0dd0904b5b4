package dev.varve.streams;

import static dev.varve.localkafka.RegistryStandIn.confluentBody;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.Message;
import dev.varve.ExitStatus;
import dev.varve.localkafka.Framing;
import dev.varve.localkafka.RegistryStandIn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Debezium's events in Protobuf, with schemas as Confluent's converter makes them. */
@Tag("slow")
class ProtobufTest extends BrokerTest {
  private static final byte[] FIRST_MESSAGE = {0};
  private static final String KEY =
      "syntax = \"proto3\"; package db.shop.items; message Key { int32 id = 1; }";

  /** A nullable field is ?type. Fields that are messages can always be absent. */
  private static final String ENVELOPE =
      """
      syntax = "proto3";
      package db.shop.items;
      import "confluent/meta.proto";
      import "confluent/type/decimal.proto";
      import "google/protobuf/timestamp.proto";
      import "google/protobuf/wrappers.proto";
      import "google/type/date.proto";
      import "google/type/timeofday.proto";

      message Envelope {
        Value before = 1;
        Value after = 2;
        Source source = 3;
        string op = 4;
        ?int64 ts_ms = 5;

        message Value {
          int32 id = 1;
          ?string name = 2;
          ?int32 stock = 3 [(confluent.field_meta) = {params: [{value: "int16", key: "connect.type"}]}];
          bool sold = 4;
          confluent.type.Decimal price = 5 [(confluent.field_meta) = {
            params: [{value: "10", key: "precision"}, {value: "2", key: "scale"}]
          }];
          VariableScaleDecimal ratio = 6;
          google.type.Date made = 7;
          google.type.TimeOfDay opens = 8;
          google.protobuf.Timestamp seen = 9;
          repeated int32 sizes = 10;
          repeated ConnectDefault2Entry tags = 11;
          ?double weight = 12;

          message VariableScaleDecimal { int32 scale = 1; bytes value = 2; }
          message ConnectDefault2Entry { string key = 1; string value = 2; }
        }
        message Source {
          int64 ts_ms = 1;
          ?string snapshot = 2 [default = "false"];
          string schema = 3;
          string table = 4;
          ?int64 lsn = 5;
        }
      }
      """;

  /** A nullable value is in angle brackets. */
  private static final List<String> ROWS =
      List.of(
          """
          id: 1 name <"bolt"> stock <7> sold: true price {value: "\\377\\001" precision: 3 scale: 2} ratio {scale: 1 value: "\\017"}
          made {year: 2024 month: 2 day: 29} opens {hours: 9 minutes: 30} seen {seconds: 1709251200 nanos: 5000000}
          sizes: [3, 0] tags {key: "a" value: "b"} weight <0.5>
          """,
          "id: 2 name <\"\"> stock <0> price {value: \"\\000\" precision: 1 scale: 2} ratio {value:"
              + " \"\\000\"} opens {} seen {} weight <0>",
          "id: 0");

  private static final Schema AVRO =
      new Schema.Parser()
          .parse(
              """
              {"type": "record", "name": "db.shop.twins.Envelope", "fields": [
                {"name": "after", "type": {"type": "record", "name": "Value", "fields": [
                  {"name": "id", "type": "int"}, {"name": "name", "type": ["null", "string"]},
                  {"name": "stock", "type": ["null", {"type": "int", "connect.type": "int16"}]}, {"name": "sold", "type": "boolean"},
                  {"name": "price", "type": ["null", {"type": "bytes", "connect.name": "org.apache.kafka.connect.data.Decimal",
                    "connect.parameters": {"scale": "2", "connect.decimal.precision": "10"}}]},
                  {"name": "ratio", "type": ["null", {"type": "record", "name": "io.debezium.data.VariableScaleDecimal",
                    "fields": [{"name": "scale", "type": "int"}, {"name": "value", "type": "bytes"}]}]},
                  {"name": "made", "type": ["null", {"type": "int", "connect.name": "org.apache.kafka.connect.data.Date"}]},
                  {"name": "opens", "type": ["null", {"type": "int", "connect.name": "org.apache.kafka.connect.data.Time"}]},
                  {"name": "seen", "type": ["null", {"type": "long", "connect.name": "org.apache.kafka.connect.data.Timestamp"}]},
                  {"name": "sizes", "type": {"type": "array", "items": "int"}}, {"name": "tags", "type": {"type": "map", "values": "string"}},
                  {"name": "weight", "type": ["null", "double"]}]}},
                {"name": "source", "type": {"type": "record", "name": "Source", "fields": [{"name": "ts_ms", "type": "long"}]}},
                {"name": "op", "type": "string"}]}
              """);

  private static final List<String> AVRO_ROWS =
      List.of(
          """
          {"id": 1, "name": {"string": "bolt"}, "stock": {"int": 7}, "sold": true, "price": {"bytes": "\\u00ff\\u0001"},
           "ratio": {"io.debezium.data.VariableScaleDecimal": {"scale": 1, "value": "\\u000f"}}, "made": {"int": 19782},
           "opens": {"int": 34200000}, "seen": {"long": 1709251200005}, "sizes": [3, 0], "tags": {"a": "b"}, "weight": {"double": 0.5}}
          """,
          """
          {"id": 2, "name": {"string": ""}, "stock": {"int": 0}, "sold": false, "price": {"bytes": "\\u0000"},
           "ratio": {"io.debezium.data.VariableScaleDecimal": {"scale": 0, "value": "\\u0000"}}, "made": null,
           "opens": {"int": 0}, "seen": {"long": 0}, "sizes": [], "tags": {}, "weight": {"double": 0}}
          """,
          """
          {"id": 0, "name": null, "stock": null, "sold": false, "price": null, "ratio": null, "made": null, "opens": null, "seen": null,
           "sizes": [], "tags": {}, "weight": null}
          """);

  private static final String COMMON =
      "syntax = \"proto3\"; package common; enum Colour { NONE = 0; RED = 1; }";

  /** Flattened events, in a file of several messages that imports another. */
  private static final String FLAT =
      """
      syntax = "proto3";
      package shop;
      import "common.proto";
      enum Unused { A = 0; }
      message Other { string text = 1; }
      message Item {
        int32 id = 1;
        optional string name = 2;
        common.Colour colour = 3;
        uint64 serial = 4;
        sint32 change = 5;
        int64 seen = 6 [(confluent.field_meta) = {params: [{key: "connect.name", value: "io.debezium.time.MicroTimestamp"}]}];
        string __op = 7;
        int64 __source_ts_ms = 8;
        enum Kind { B = 0; }
        message Part { int32 id = 1; optional string name = 2; string __op = 7; int64 __source_ts_ms = 8; }
      }
      """;

  private static final Protos KEYS = new Protos(KEY, Map.of());
  private static final Protos FLATS = new Protos(FLAT, Map.of("common.proto", COMMON));

  private RegistryStandIn registry;
  private String topic;

  @BeforeEach
  void startRegistry() throws IOException {
    registry = new RegistryStandIn();
    registry.serve("/schemas/ids/1", protobuf(KEY));
    topic = topics.create("shop.items", 1);
    useRegistry("");
  }

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void givesTheTableThatAvroGives(boolean wrappers) throws IOException {
    pipeline.settings("tables: {shop.twins: {key: id}}");
    sendRows(
        wrappers
            ? Pattern.compile("\\?(\\w)(\\w+)")
                .matcher(ENVELOPE)
                .replaceAll(
                    type ->
                        "google.protobuf."
                            + type.group(1).toUpperCase(Locale.ROOT)
                            + type.group(2)
                            + "Value")
            : ENVELOPE.replace("?", "optional "),
        wrappers ? " {value: $1}" : ": $1");
    registry.serve("/schemas/ids/3", confluentBody(AVRO));
    String twins = topics.create("shop.twins", 1);
    for (String row : AVRO_ROWS) {
      String json =
          "{\"after\": %s, \"source\": {\"ts_ms\": 1709251200000}, \"op\": \"c\"}".formatted(row);
      GenericRecord event =
          new GenericDatumReader<GenericRecord>(AVRO)
              .read(null, DecoderFactory.get().jsonDecoder(AVRO, json));
      topics.send(List.of(new ProducerRecord<>(twins, Framing.withIntId(3, event))));
    }

    runCleanly();

    Map<String, String> types = pipeline.lake().types("shop.twins");
    String[] columns =
        types.keySet().stream().filter(name -> !name.startsWith("_")).toArray(String[]::new);
    assertThat(pipeline.lake().types("shop.items"))
        .isEqualTo(types)
        .containsEntry("price", "decimal(10, 2)")
        .containsEntry("made", "date");
    assertThat(pipeline.lake().lines("shop.items", columns))
        .hasSize(3)
        .isEqualTo(pipeline.lake().lines("shop.twins", columns));
  }

  @ParameterizedTest
  @CsvSource({"zeros, 0", "nulls, NULL"})
  void asksWhatAnAbsentValueMeansIfTheSchemaHasNoNulls(String meaning, String stock) {
    sendRows(ENVELOPE.replace("?", ""), ": $1");

    assertThat(stops(pipeline.run()))
        .singleElement()
        .asString()
        .contains("cannot tell NULL from zero", "optional.for.nullables", "absent_values");
    useRegistry("absent_values: " + meaning);
    runCleanly();

    assertThat(pipeline.lake().lines("shop.items", "id", "stock"))
        .containsExactly("0 | " + stock, "1 | 7", "2 | " + stock);
  }

  @Test
  void followsConfluentsIndexesAndReferences() {
    ObjectNode schema = protobuf(FLAT);
    schema
        .withArray("references")
        .addObject()
        .put("name", "common.proto")
        .put("subject", "common")
        .put("version", 1);
    registry.serve("/schemas/ids/2", schema);
    registry.serve("/subjects/common/versions/1", protobuf(COMMON));
    UUID guid = new UUID(0, 1);
    registry.serve("/schemas/guids/" + guid, schema);
    registry.serve("/schemas/guids/" + new UUID(0, 2), protobuf(KEY));
    // A key of zero is no bytes at all.
    ProducerRecord<byte[], byte[]> inHeaders =
        new ProducerRecord<>(topic, key(0).toByteArray(), flat("Item", 0, "").toByteArray());
    inHeaders
        .headers()
        .add("__key_schema_id", ByteBuffer.allocate(18).put((byte) 1).putLong(0).putLong(2).array())
        .add(
            "__value_schema_id",
            ByteBuffer.allocate(19)
                .put((byte) 1)
                .putLong(0)
                .putLong(1)
                .put(new byte[] {2, 2})
                .array());
    byte[] whole = framed(2, new byte[] {2, 2}, flat("Item", 5, ""));
    topics.send(
        List.of(
            inHeaders,
            message(
                1,
                framed(
                    2,
                    new byte[] {2, 2},
                    flat(
                        "Item", 1, "colour: RED serial: 18446744073709551615 change: -3 seen: 1"))),
            message(2, framed(2, new byte[] {4, 2, 0}, flat("Item.Part", 2, ""))),
            message(3, framed(2, new byte[] {2, 4}, flat("Item", 3, ""))),
            message(4, framed(2, FIRST_MESSAGE, flat("Item", 4, ""))),
            message(5, Arrays.copyOf(whole, whole.length - 2))));

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);

    assertThat(pipeline.lake().lines("shop.items", "id", "name", "colour", "serial", "change"))
        .containsExactly(
            "0 | bolt | NONE | 0 | 0",
            "1 | bolt | RED | 18446744073709551615 | -3",
            "2 | bolt | NULL | NULL | NULL");
    assertThat(pipeline.lake().types("shop.items")).containsEntry("seen", "timestamp");
    assertThat(pipeline.lake().lines("varve.rejects", "reason"))
        .satisfiesExactlyInAnyOrder(
            reason -> assertThat(reason).contains("names no message"),
            reason -> assertThat(reason).contains("does not fit", "another type"),
            reason -> assertThat(reason).contains("does not fit", "ended unexpectedly"));
  }

  @Test
  void readsEachWayInWhichApicurioNamesAMessage() {
    String api = "/apis/registry/v3/";
    registry.serve(api + "ids/contentIds/1", KEY);
    registry.serve(api + "ids/contentIds/1/references", "[]");
    registry.serve(api + "ids/contentIds/2", FLAT);
    registry.serve(
        api + "ids/contentIds/2/references", "[{\"artifactId\": \"common\", \"version\": \"1\"}]");
    registry.serve(api + "groups/default/artifacts/common/versions/1/content", COMMON);
    registry.serve(api + "groups/default/artifacts/common/versions/1/references", "[]");
    List<byte[]> names =
        List.of(
            new byte[0],
            "\6\n\4Item".getBytes(UTF_8),
            "\2\2\6\n\4Item".getBytes(UTF_8),
            new byte[] {2, 2});
    List<ProducerRecord<byte[], byte[]>> messages =
        IntStream.range(0, names.size())
            .mapToObj(
                id ->
                    new ProducerRecord<>(
                        topic,
                        framed(1, new byte[0], key(id)),
                        framed(2, names.get(id), flat("Item", id, ""))))
            .toList();
    messages.get(0).headers().add("apicurio.protobuf.type", "Item".getBytes(UTF_8));
    topics.send(messages);

    useRegistry("type: apicurio");
    runCleanly();

    assertThat(items()).containsExactly("0 | bolt", "1 | bolt", "2 | bolt", "3 | bolt");
  }

  @Test
  void declaredTypesMakeUpForTheNamesThatAConverterDrops() {
    String schema =
        """
        syntax = "proto3";
        message Value { int32 id = 1; int32 due = 2; int64 made = 3; string sent = 4; optional string __op = 5; int64 __source_ts_ms = 6; }
        """;
    String row =
        "id: 1 due: 19782 made: 1709251200000001 sent: '2024-03-01T01:00:00+01:00' __op: 'c'"
            + " __source_ts_ms: 1709251200000";
    registry.serve("/schemas/ids/2", protobuf(schema));
    topics.send(
        List.of(
            message(
                1, framed(2, FIRST_MESSAGE, new Protos(schema, Map.of()).message("Value", row)))));
    pipeline.settings(
        "tables: {shop.items: {columns: {due: date, made: timestamp(6), sent: timestamptz}}}");

    runCleanly();

    assertThat(pipeline.lake().lines("shop.items", "due", "made", "sent"))
        .containsExactly("2024-02-29 | 2024-03-01T00:00:00.000001 | 2024-03-01T00:00:00Z");
  }

  @Test
  void namesATypeThatTheSchemaLacks() {
    registry.serve("/schemas/ids/2", protobuf(FLAT));
    topics.send(List.of(message(1, framed(2, new byte[] {2, 2}, flat("Item", 1, "")))));

    assertThatThrownBy(pipeline::run).hasMessageContainingAll("schemas/ids/2", "common.Colour");
  }

  /** Also makes and deletes a row, so that a tombstone is read too. */
  private void sendRows(String schema, String nullable) {
    registry.serve("/schemas/ids/2", protobuf(schema));
    Protos protos = new Protos(schema, Map.of());
    List<ProducerRecord<byte[], byte[]>> messages = new ArrayList<>();
    for (String row : Stream.concat(ROWS.stream(), Stream.of("id: 9")).toList()) {
      String event =
          "after {%s} source {ts_ms: 1709251200000 schema: 'shop' table: 'items' lsn <5>} op: 'c'"
              .formatted(row);
      messages.add(
          message(
              row.charAt("id: ".length()) - '0',
              framed(
                  2,
                  FIRST_MESSAGE,
                  protos.message("Envelope", event.replaceAll(" <(.*?)>", nullable)))));
    }
    messages.add(message(9, null));
    topics.send(messages);
  }

  private void useRegistry(String more) {
    pipeline.source(topics.source("registry: {url: '%s', %s}".formatted(registry.url(), more)));
  }

  private ProducerRecord<byte[], byte[]> message(int id, byte[] value) {
    return new ProducerRecord<>(topic, framed(1, FIRST_MESSAGE, key(id)), value);
  }

  private static Message key(int id) {
    return KEYS.message("Key", "id: " + id);
  }

  private static Message flat(String type, int id, String more) {
    return FLATS.message(
        type, "id: %d name: 'bolt' __op: 'c' __source_ts_ms: 1709251200000 %s".formatted(id, more));
  }

  private static ObjectNode protobuf(String text) {
    return JsonNodeFactory.instance.objectNode().put("schemaType", "PROTOBUF").put("schema", text);
  }

  private static byte[] framed(int schema, byte[] whichMessage, Message message) {
    byte[] data = message.toByteArray();
    return ByteBuffer.allocate(1 + Integer.BYTES + whichMessage.length + data.length)
        .put((byte) 0)
        .putInt(schema)
        .put(whichMessage)
        .put(data)
        .array();
  }
}
