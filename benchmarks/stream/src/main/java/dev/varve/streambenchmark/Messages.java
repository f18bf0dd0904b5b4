package dev.varve.streambenchmark;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.localkafka.Framing;
import dev.varve.localkafka.RegistryStandIn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** A workload's events as Debezium's PostgreSQL connector would send them. */
record Messages(Workload workload, Encoding encoding, String topic) {
  enum Encoding {
    AVRO,
    JSON
  }

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int KEY_ID = 1;
  private static final int ENVELOPE_ID = 2;
  private static final String ID_FIELD = "{\"name\":\"id\",\"type\":\"long\"}";
  private static final Schema KEY =
      new Schema.Parser()
          .parse("{\"type\":\"record\",\"name\":\"Key\",\"fields\":[" + ID_FIELD + "]}");
  private static final Schema ENVELOPE =
      new Schema.Parser()
          .parse(
              """
              {"type": "record", "name": "Envelope", "fields": [
                {"name": "before", "type": ["null", {"type": "record", "name": "Value", "fields": [%s, %s]}]},
                {"name": "after", "type": ["null", "Value"]},
                {"name": "source", "type": {"type": "record", "name": "Source", "fields": [
                  {"name": "version", "type": "string"}, {"name": "connector", "type": "string"},
                  {"name": "name", "type": "string"}, {"name": "ts_ms", "type": "long"},
                  {"name": "snapshot", "type": "string"}, {"name": "db", "type": "string"},
                  {"name": "sequence", "type": "string"}, {"name": "schema", "type": "string"},
                  {"name": "table", "type": "string"}, {"name": "txId", "type": "long"},
                  {"name": "lsn", "type": "long"}]}},
                {"name": "op", "type": "string"}, {"name": "ts_ms", "type": "long"}]}
              """
                  .formatted(
                      ID_FIELD,
                      Column.ALL.stream()
                          .map(
                              column ->
                                  "{\"name\":\"%s\",\"type\":[\"null\",%s]}"
                                      .formatted(column.name(), column.avro()))
                          .collect(joining(","))));

  static void register(RegistryStandIn registry) {
    registry.serve("/schemas/ids/" + KEY_ID, RegistryStandIn.confluentBody(KEY));
    registry.serve("/schemas/ids/" + ENVELOPE_ID, RegistryStandIn.confluentBody(ENVELOPE));
  }

  ProducerRecord<byte[], byte[]> of(long event) {
    Map<String, @Nullable Object> key = new LinkedHashMap<>(Map.of("id", workload.key(event)));
    String operation = workload.operation(event);
    Map<String, @Nullable Object> envelope = new LinkedHashMap<>();
    envelope.put("before", operation.equals("d") ? key : null);
    envelope.put("after", operation.equals("d") ? null : row(event, key));
    envelope.put("source", source(event));
    envelope.put("op", operation);
    envelope.put("ts_ms", workload.millis(event) + 100);
    return new ProducerRecord<>(
        topic, encode(KEY_ID, KEY, key), encode(ENVELOPE_ID, ENVELOPE, envelope));
  }

  private static Map<String, @Nullable Object> row(long event, Map<String, @Nullable Object> key) {
    Map<String, @Nullable Object> row = new LinkedHashMap<>(key);
    List<@Nullable Object> values = Column.valuesOf(event);
    for (int i = 0; i < values.size(); i++) {
      row.put(Column.ALL.get(i).name(), values.get(i));
    }
    return row;
  }

  private Map<String, Object> source(long event) {
    long position = 10_000_000_000L + 200 * event;
    return Map.ofEntries(
        Map.entry("version", "3.6.1.Final"),
        Map.entry("connector", "postgresql"),
        Map.entry("name", "db"),
        Map.entry("ts_ms", workload.millis(event)),
        Map.entry("snapshot", "false"),
        Map.entry("db", "postgres"),
        Map.entry("sequence", "[\"" + (position - 100) + "\",\"" + position + "\"]"),
        Map.entry("schema", "shop"),
        Map.entry("table", "orders"),
        Map.entry("txId", event),
        Map.entry("lsn", position));
  }

  private byte[] encode(int id, Schema schema, Map<String, @Nullable Object> fields) {
    return encoding == Encoding.AVRO ? Framing.withIntId(id, record(schema, fields)) : json(fields);
  }

  private static GenericRecord record(Schema schema, Map<?, ?> fields) {
    GenericRecord record = new GenericData.Record(schema);
    for (Schema.Field field : schema.getFields()) {
      Object value = fields.get(field.name());
      if (value instanceof Map<?, ?> inner) {
        Schema type = field.schema();
        value = record(type.isUnion() ? type.getTypes().get(1) : type, inner);
      } else if (value instanceof BigDecimal number) {
        value = ByteBuffer.wrap(number.unscaledValue().toByteArray());
      }
      record.put(field.pos(), value);
    }
    return record;
  }

  private static byte[] json(Object value) {
    try {
      return JSON.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
