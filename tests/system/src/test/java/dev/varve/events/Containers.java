package dev.varve.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.jspecify.annotations.Nullable;

/** Writes Kafka Connect's records as its sinks and consumers do, with each format's own library. */
final class Containers {
  private Containers() {}

  static List<String> json(List<Struct> events, Map<String, Boolean> settings) {
    try (JsonConverter converter = new JsonConverter()) {
      converter.configure(settings, false);
      return events.stream()
          .map(event -> new String(converter.fromConnectData("", event.schema(), event), UTF_8))
          .toList();
    }
  }

  static List<String> jsonWithoutSchema(List<Struct> events) {
    return json(events, Map.of("schemas.enable", false));
  }

  static byte[] avroJson(List<Struct> events) throws IOException {
    org.apache.avro.Schema schema = avroSchema(events.get(0).schema());
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Encoder encoder = EncoderFactory.get().jsonEncoder(schema, out);
    for (Struct event : events) {
      new GenericDatumWriter<>(schema).write(avroValue(event, schema), encoder);
    }
    encoder.flush();
    return out.toByteArray();
  }

  static byte[] avro(List<Struct> events, String codec) throws IOException {
    org.apache.avro.Schema schema = avroSchema(events.get(0).schema());
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer.setCodec(CodecFactory.fromString(codec)).setSyncInterval(1000).create(schema, out);
      for (Struct event : events) {
        writer.append(avroValue(event, schema));
      }
    }
    return out.toByteArray();
  }

  /** The second version also has the newer layout of lists. */
  static void parquet(
      List<Struct> events, Path file, WriterVersion version, CompressionCodecName codec)
      throws IOException {
    org.apache.avro.Schema schema = avroSchema(events.get(0).schema());
    try (ParquetWriter<Object> writer =
        AvroParquetWriter.builder(new LocalOutputFile(file))
            .withSchema(schema)
            .withDataModel(GenericData.get())
            .withWriterVersion(version)
            .withCompressionCodec(codec)
            .withRowGroupRowCountLimit(25)
            .withPageRowCountLimit(10)
            .withMinRowCountForPageSizeCheck(1)
            .config(
                "parquet.avro.write-old-list-structure",
                String.valueOf(version == WriterVersion.PARQUET_1_0))
            .build()) {
      for (Struct event : events) {
        writer.write(avroValue(event, schema));
      }
    }
  }

  static byte[] csv(List<Struct> events) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    List<String> names = events.get(0).schema().fields().stream().map(Field::name).toList();
    try (CsvWriter csv = CsvWriter.builder().quoteStrategy(QuoteStrategies.EMPTY).build(out)) {
      csv.writeRecord(names);
      for (String line : json(events, Map.of("schemas.enable", false))) {
        JsonNode row = new ObjectMapper().readTree(line);
        csv.writeRecord(names.stream().map(row::get).map(Containers::text).toList());
      }
    }
    return out.toByteArray();
  }

  private static @Nullable String text(JsonNode value) {
    return value.isContainerNode() ? value.toString() : value.asText(null);
  }

  /** With the properties that Confluent's converter sets. */
  private static org.apache.avro.Schema avroSchema(Schema connect) {
    SchemaBuilder.TypeBuilder<org.apache.avro.Schema> type = SchemaBuilder.builder();
    org.apache.avro.Schema avro =
        switch (connect.type()) {
          case INT8, INT16, INT32 -> type.intType();
          case INT64 -> type.longType();
          case FLOAT32 -> type.floatType();
          case FLOAT64 -> type.doubleType();
          case BOOLEAN -> type.booleanType();
          case STRING -> type.stringType();
          case BYTES -> type.bytesType();
          case ARRAY -> type.array().items(avroSchema(connect.valueSchema()));
          case MAP -> type.map().values(avroSchema(connect.valueSchema()));
          case STRUCT ->
              org.apache.avro.Schema.createRecord(
                  connect.name(),
                  null,
                  null,
                  false,
                  connect.fields().stream()
                      .map(
                          field ->
                              new org.apache.avro.Schema.Field(
                                  field.name(), avroSchema(field.schema())))
                      .toList());
        };
    Optional.ofNullable(connect.name()).ifPresent(name -> avro.addProp("connect.name", name));
    Optional.ofNullable(connect.parameters())
        .ifPresent(parameters -> avro.addProp("connect.parameters", parameters));
    Optional.ofNullable(connect.defaultValue())
        .ifPresent(fallback -> avro.addProp("connect.default", fallback));
    return connect.isOptional() ? SchemaBuilder.nullable().type(avro) : avro;
  }

  private static @Nullable Object avroValue(@Nullable Object value, org.apache.avro.Schema schema) {
    if (value instanceof Struct struct) {
      org.apache.avro.Schema type = schema.isUnion() ? schema.getTypes().get(0) : schema;
      GenericData.Record record = new GenericData.Record(type);
      type.getFields()
          .forEach(
              field ->
                  record.put(field.name(), avroValue(struct.get(field.name()), field.schema())));
      return record;
    }
    if (value instanceof BigDecimal number) {
      return ByteBuffer.wrap(number.unscaledValue().toByteArray());
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
