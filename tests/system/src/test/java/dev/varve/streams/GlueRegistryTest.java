package dev.varve.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.amazonaws.services.schemaregistry.serializers.GlueSchemaRegistryKafkaSerializer;
import com.amazonaws.services.schemaregistry.serializers.json.JsonDataWithSchema;
import dev.varve.ExitStatus;
import dev.varve.localkafka.GlueRegistryStandIn;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** Messages that AWS's own serializer writes. */
@Tag("slow")
class GlueRegistryTest extends BrokerTest {
  private static final long TIME = Change.START.toEpochMilli();
  private static final Schema KEY =
      SchemaBuilder.record("db.Key").fields().requiredInt("id").endRecord();
  private static final Schema AVRO =
      SchemaBuilder.record("db.Value")
          .fields()
          .requiredInt("id")
          .optionalString("name")
          .name("price")
          .type(
              new Schema.Parser()
                  .parse(
                      "{\"type\": \"bytes\", \"logicalType\": \"decimal\", \"precision\": 5,"
                          + " \"scale\": 2}"))
          .noDefault()
          .requiredString("__op")
          .requiredLong("__source_ts_ms")
          .endRecord();

  /** As AWS's converter for Kafka Connect makes it. */
  private static final String JSON =
      """
      {"type": "object", "connect.name": "db.Value", "properties": {
        "name": {"connect.index": 1, "oneOf": [{"type": "string"}, {"type": "null"}]},
        "id": {"type": "integer", "connect.index": 0, "connect.type": "int32"},
        "price": {"type": "string", "connect.index": 2, "connect.type": "bytes", "connect.name": "org.apache.kafka.connect.data.Decimal",
          "connect.parameters": {"scale": "2", "connect.decimal.precision": "5"}},
        "__op": {"type": "string", "connect.index": 3},
        "__source_ts_ms": {"type": "integer", "connect.index": 4, "connect.type": "int64"}}}
      """;

  /** By their names, the row is the third message: it follows Other, and the entry of its map. */
  private static final String PROTO =
      """
      syntax = "proto3";
      package db;
      import "additionalTypes/decimal.proto";
      message Value { int32 id = 1; optional string name = 2; additionalTypes.Decimal price = 3; string __op = 4; int64 __source_ts_ms = 5; }
      message Other { map<string, int32> sizes = 1; }
      """;

  private static final Protos PROTOBUF = new Protos(PROTO, Map.of());

  private GlueRegistryStandIn registry;
  private String topic;

  @BeforeEach
  void startRegistry() throws IOException {
    registry = new GlueRegistryStandIn();
    topic = topics.create("shop.items", 1);
    pipeline.source(
        topics.source(
            "registry: {type: glue, region: eu-west-2, url: '%s'}".formatted(registry.url())));
  }

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"AVRO", "JSON", "PROTOBUF"})
  void readsEachFormatPlainAndCompressed(String format) {
    topics.send(
        List.of(
            message(1, serialize(format, "NONE", row(format, 1))),
            message(2, serialize(format, "ZLIB", row(format, 2))),
            message(3, serialize(format, "NONE", row(format, 3))),
            message(3, null)));

    runCleanly();

    assertThat(pipeline.lake().lines("shop.items", "id", "name", "price"))
        .containsExactly("1 | NULL | 1.20", "2 | NULL | 1.20");
    assertThat(pipeline.lake().types("shop.items")).containsEntry("id", "int");
  }

  @Test
  void rejectsDamagedMessagesButNoneForARefusal() {
    byte[] packed = serialize("AVRO", "ZLIB", row("AVRO", 2));
    byte[] unknown = packed.clone();
    unknown[2]++;
    topics.send(
        List.of(
            message(2, packed),
            message(3, Arrays.copyOf(packed, packed.length - 6)),
            message(4, unknown)));

    registry.refuseWith("AccessDeniedException");
    assertThatThrownBy(pipeline::run)
        .hasMessageContainingAll("AccessDeniedException", "glue:GetSchemaVersion");
    registry.refuseWith(null);

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);
    assertThat(items()).containsExactly("2 | NULL");
    assertThat(pipeline.lake().lines("varve.rejects", "reason"))
        .satisfiesExactlyInAnyOrder(
            reason -> assertThat(reason).contains("cannot be unpacked"),
            reason -> assertThat(reason).contains("Glue's registry has no schema"));
  }

  @Test
  void namesGlueWhenAnotherRegistryIsSet() {
    topics.send(List.of(message(1, serialize("AVRO", "NONE", row("AVRO", 1)))));
    pipeline.source(topics.source("registry: {url: '%s'}".formatted(registry.url())));

    assertThatThrownBy(pipeline::run)
        .hasMessageContainingAll("AWS Glue's registry", "source.kafka.registry");
  }

  private ProducerRecord<byte[], byte[]> message(int id, byte[] value) {
    return new ProducerRecord<>(
        topic,
        serialize("AVRO", "NONE", new GenericRecordBuilder(KEY).set("id", id).build()),
        value);
  }

  private static Object row(String format, int id) {
    return switch (format) {
      case "AVRO" ->
          new GenericRecordBuilder(AVRO)
              .set("id", id)
              .set("price", ByteBuffer.wrap(new byte[] {120}))
              .set("__op", "c")
              .set("__source_ts_ms", TIME)
              .build();
      case "JSON" ->
          JsonDataWithSchema.builder(
                  JSON,
                  "{\"id\": %d, \"name\": null, \"price\": \"eA==\", \"__op\": \"c\", \"__source_ts_ms\": %d}"
                      .formatted(id, TIME))
              .build();
      default ->
          PROTOBUF.message(
              "Value",
              "id: %d price {units: 1 fraction: 200000000 precision: 3 scale: 2} __op: 'c' __source_ts_ms: %d"
                  .formatted(id, TIME));
    };
  }

  private byte[] serialize(String format, String compression, Object datum) {
    Map<String, Object> settings =
        Map.of(
            "region",
            "eu-west-2",
            "endpoint",
            registry.url(),
            "schemaAutoRegistrationEnabled",
            true,
            "dataFormat",
            format,
            "compression",
            compression);
    // It needs an older Wire than Varve's to print a Protobuf schema, so that one is registered for
    // it.
    UUID registered = format.equals("PROTOBUF") ? registry.register(format, PROTO) : null;
    try (GlueSchemaRegistryKafkaSerializer serializer =
        new GlueSchemaRegistryKafkaSerializer(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("test", "test")),
            registered,
            settings)) {
      return serializer.serialize(topic, datum);
    }
  }
}
