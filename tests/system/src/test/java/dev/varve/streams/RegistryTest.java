package dev.varve.streams;

import static dev.varve.localkafka.RegistryStandIn.confluentBody;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ExitStatus;
import dev.varve.localkafka.Framing;
import dev.varve.localkafka.RegistryStandIn;
import dev.varve.localkafka.RegistryStandIn.Answer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Avro messages whose schemas are in a registry. */
@Tag("slow")
class RegistryTest extends BrokerTest {
  private static final Schema KEY =
      SchemaBuilder.record("db.Key").fields().requiredInt("id").endRecord();
  private static final Schema ROW =
      SchemaBuilder.record("db.Value")
          .fields()
          .requiredInt("id")
          .optionalString("name")
          .endRecord();
  private static final Schema SOURCE =
      SchemaBuilder.record("db.Source")
          .fields()
          .requiredString("schema")
          .requiredString("table")
          .requiredLong("ts_ms")
          .endRecord();

  /** Names its row and source, which a registry holds as schemas of their own. */
  private static final String REFERRING_ENVELOPE =
      """
      {"type": "record", "name": "db.Envelope", "fields": [
        {"name": "after", "type": ["null", "db.Value"]},
        {"name": "source", "type": "db.Source"}, {"name": "op", "type": "string"}]}
      """;

  private static final Schema ENVELOPE =
      new Schema.Parser().addTypes(List.of(ROW, SOURCE)).parse(REFERRING_ENVELOPE);

  private RegistryStandIn registry;
  private String topic;

  @BeforeEach
  void startRegistry() throws IOException {
    registry = new RegistryStandIn();
    registry.serve("/schemas/ids/1", confluentBody(KEY));
    registry.serve("/schemas/ids/2", confluentBody(ENVELOPE));
    topic = topics.create("shop.items", 1);
    useRegistry("");
  }

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  @Test
  void readsConfluentFramingWithAPassword() {
    registry.requireAuthorization(
        "Basic " + Base64.getEncoder().encodeToString("ann:s3cret".getBytes(UTF_8)));
    topics.send(List.of(framed(1, 2), framed(2, 2), message(Framing.withIntId(1, key(2)), null)));

    useRegistry("user: ann, password: mistaken");
    assertThatThrownBy(pipeline::run)
        .hasMessageContaining("HTTP 401")
        .hasMessageNotContaining("mistaken");
    useRegistry("user: ann, password: s3cret");
    runCleanly();

    assertThat(items()).containsExactly("1 | bolt");
    assertThat(pipeline.lake().types("shop.items")).containsEntry("id", "int");
  }

  @Test
  void followsConfluentReferencesWithAToken() {
    registry.requireAuthorization("Bearer abc");
    ObjectNode envelope = confluentBody(ENVELOPE).put("schema", REFERRING_ENVELOPE);
    for (Schema part : List.of(ROW, SOURCE)) {
      String subject = "shop " + part.getName();
      envelope.withArray("references").addObject().put("subject", subject).put("version", 3);
      registry.serve("/subjects/" + subject + "/versions/3", confluentBody(part));
    }
    registry.serve("/schemas/ids/5", envelope);
    topics.send(List.of(framed(1, 5)));
    useRegistry("token: abc");

    runCleanly();
    assertThat(items()).containsExactly("1 | bolt");
  }

  @Test
  void findsASchemaByTheGuidInAHeader() {
    ProducerRecord<byte[], byte[]> message = message(Framing.bare(key(1)), Framing.bare(value(1)));
    message
        .headers()
        .add("__key_schema_id", guidOf(KEY))
        .add("__value_schema_id", guidOf(ENVELOPE));
    topics.send(List.of(message));

    runCleanly();
    assertThat(items()).containsExactly("1 | bolt");
  }

  @Test
  void readsApicurio3() {
    serveApicurio("/apis/registry/v3", "contentIds", "/content");
    topics.send(List.of(framed(1, 2), framed(2, 99)));
    useRegistry("type: apicurio");

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);
    assertThat(items()).containsExactly("1 | bolt");
  }

  @Test
  void readsApicurio2WithIdsInHeadersOrBeforeTheData() {
    serveApicurio("/apis/registry/v2", "globalIds", "");
    // The key 0 is a zero byte in Avro, which must not be taken for the start of a frame.
    ProducerRecord<byte[], byte[]> bare = message(Framing.bare(key(0)), Framing.bare(value(0)));
    bare.headers()
        .add("apicurio.key.globalId", ByteBuffer.allocate(Long.BYTES).putLong(1).array())
        .add("apicurio.value.globalId", ByteBuffer.allocate(Long.BYTES).putLong(2).array());
    topics.send(
        List.of(bare, message(Framing.withLongId(1, key(1)), Framing.withLongId(2, value(1)))));
    useRegistry("type: apicurio2");

    runCleanly();
    assertThat(items()).containsExactly("0 | bolt", "1 | bolt");
  }

  @Test
  void rejectsDamagedDataAndUnknownSchemas() {
    byte[] whole = Framing.withIntId(2, value(2));
    byte[] cut = Arrays.copyOf(whole, whole.length - 4);
    topics.send(List.of(framed(1, 2), message(Framing.withIntId(1, key(2)), cut), framed(3, 99)));

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);
    assertThat(items()).containsExactly("1 | bolt");
    assertThat(pipeline.lake().lines("varve.rejects", "reason"))
        .satisfiesExactlyInAnyOrder(
            reason -> assertThat(reason).contains("does not fit its Avro schema"),
            reason -> assertThat(reason).contains("has no schema schemas/ids/99"));
  }

  @Test
  void blamesTheSettingsIfNoMessageCanBeRead() {
    topics.send(List.of(framed(1, 99)));
    assertThatThrownBy(pipeline::run).hasMessageContaining("Check source.kafka.registry");
    assertThat(pipeline.lake().rows("varve.rejects")).isEmpty();
  }

  @Test
  void asksOnceForASchemaThatIsUnknown() {
    topics.send(IntStream.range(0, 20).mapToObj(id -> framed(id, id == 0 ? 2 : 99)).toList());

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);

    assertThat(pipeline.lake().rows("varve.rejects")).hasSize(19);
    assertThat(registry.requests()).contains("/schemas/ids/99").doesNotHaveDuplicates();
  }

  /** The default context has other schemas under the same id and subjects. */
  @Test
  void findsASchemaInTheContextOfItsTopic() {
    ObjectNode envelope =
        confluentBody(ENVELOPE)
            .put("schema", REFERRING_ENVELOPE)
            .put("subject", ":.eu:" + topic + "-value");
    for (Schema part : List.of(ROW, SOURCE)) {
      envelope.withArray("references").addObject().put("subject", part.getName()).put("version", 1);
      registry.serve("/subjects/:.eu:" + part.getName() + "/versions/1", confluentBody(part));
      registry.serve("/subjects/" + part.getName() + "/versions/1", confluentBody(KEY));
    }
    registry.serve("/schemas/ids/1?subject=" + topic + "-value", envelope);
    topics.send(List.of(framed(1, 1)));

    runCleanly();

    assertThat(items()).containsExactly("1 | bolt");
  }

  @Test
  void aBinaryKeyIsNoFrame() {
    pipeline.settings("tables: {shop.items: {key: id}}");
    List<ProducerRecord<byte[], byte[]>> messages = new ArrayList<>();
    for (int id : List.of(1, 2, 2_000_000_000)) {
      messages.add(message(integerKey(id), Framing.withIntId(2, value(id))));
    }
    messages.add(
        message(new IntegerSerializer().serialize(topic, 3), Framing.withIntId(2, value(3))));
    messages.add(message(new byte[16], Framing.withIntId(2, value(4))));
    messages.add(message(integerKey(2), null));
    messages.add(message(integerKey(2_000_000_000), null));
    topics.send(messages);

    runCleanly();

    assertThat(items()).containsExactly("1 | bolt", "3 | bolt", "4 | bolt");
  }

  @Test
  void aBinaryKeyNeedsNoRegistry() {
    pipeline.source(topics.source()).settings("tables: {shop.items: {key: id}}");
    topics.send(
        List.of(
            message(integerKey(1), Change.item(1, "bolt", 1).in(topic, 0).value()),
            message(new byte[] {(byte) 200, 1, 2}, null)));

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);

    assertThat(items()).containsExactly("1 | bolt");
    assertThat(pipeline.lake().lines("varve.rejects", "reason"))
        .singleElement()
        .asString()
        .contains("neither text nor an integer");
  }

  /**
   * The frame of the key 10,000 is as long as an integer, and its tombstone would delete either
   * row.
   */
  @Test
  void asksAboutAnIntegerKeyThatIsAlsoAFrame() {
    byte[] both = Framing.withIntId(1, key(10_000));
    int id = Math.toIntExact(ByteBuffer.wrap(both).getLong());
    pipeline.settings("tables: {shop.items: {key: id}}");
    topics.send(
        List.of(
            message(integerKey(10_000), Framing.withIntId(2, value(10_000))),
            message(both, Framing.withIntId(2, value(id))),
            message(both, null)));

    assertThat(stops(pipeline.run()))
        .singleElement()
        .asString()
        .contains(topic, "source.kafka.integer_keys");
    pipeline.source(
        topics.source("integer_keys: ['.*items']", "registry: {url: '" + registry.url() + "'}"));
    runCleanly();

    assertThat(items()).containsExactly("10000 | bolt");
  }

  /** The 404 is a proxy's, and not in the registry's words. */
  @ParameterizedTest
  @ValueSource(ints = {404, 503})
  void waitsForARegistryThatIsDown(int status) {
    topics.send(List.of(framed(1, 2)));
    registry.failNext(2, new Answer(status, "<html>No backend</html>"));

    runCleanly();
    assertThat(items()).containsExactly("1 | bolt");
  }

  @Test
  void givesUpWithoutRejectingAnything() {
    topics.send(List.of(framed(1, 2)));
    registry.failNext(Integer.MAX_VALUE, new Answer(503, "down"));
    pipeline.source(topics.source("retry_for: 1s", "registry: {url: '" + registry.url() + "'}"));
    assertThatThrownBy(pipeline::run).hasMessageContainingAll("HTTP 503", "No message was skipped");

    registry.failNext(0, new Answer(503, "down"));
    useRegistry("");
    runCleanly();
    assertThat(items()).containsExactly("1 | bolt");
    assertThat(pipeline.lake().rows("varve.rejects")).isEmpty();
  }

  private void useRegistry(String more) {
    pipeline.source(topics.source("registry: {url: '%s', %s}".formatted(registry.url(), more)));
  }

  private void serveApicurio(String api, String ids, String contentSuffix) {
    registry.serve(api + "/ids/" + ids + "/1", KEY);
    registry.serve(api + "/ids/" + ids + "/1/references", "[]");
    registry.serve(api + "/ids/" + ids + "/2", REFERRING_ENVELOPE);
    registry.serve(
        api + "/ids/" + ids + "/2/references",
        """
        [{"groupId": null, "artifactId": "db.Value", "version": "1", "name": "db.Value"},
         {"artifactId": "db.Source", "version": "1", "name": "db.Source"}]
        """);
    for (Schema part : List.of(ROW, SOURCE)) {
      String version = api + "/groups/default/artifacts/" + part.getFullName() + "/versions/1";
      registry.serve(version + contentSuffix, part);
      registry.serve(version + "/references", "[]");
    }
  }

  /** Registers a schema, and returns the header that names it. */
  private byte[] guidOf(Schema schema) {
    UUID guid = UUID.randomUUID();
    registry.serve("/schemas/guids/" + guid, confluentBody(schema));
    return ByteBuffer.allocate(17)
        .put((byte) 1)
        .putLong(guid.getMostSignificantBits())
        .putLong(guid.getLeastSignificantBits())
        .array();
  }

  private ProducerRecord<byte[], byte[]> framed(int id, int valueSchema) {
    return message(Framing.withIntId(1, key(id)), Framing.withIntId(valueSchema, value(id)));
  }

  private ProducerRecord<byte[], byte[]> message(byte[] key, byte[] value) {
    return new ProducerRecord<>(topic, key, value);
  }

  private byte[] integerKey(long id) {
    return new LongSerializer().serialize(topic, id);
  }

  private static GenericRecord key(int id) {
    return new GenericRecordBuilder(KEY).set("id", id).build();
  }

  private static GenericRecord value(int id) {
    GenericRecord source =
        new GenericRecordBuilder(SOURCE)
            .set("schema", "shop")
            .set("table", "items")
            .set("ts_ms", Change.START.toEpochMilli())
            .build();
    return new GenericRecordBuilder(ENVELOPE)
        .set("after", new GenericRecordBuilder(ROW).set("id", id).set("name", "bolt").build())
        .set("source", source)
        .set("op", "c")
        .build();
  }
}
