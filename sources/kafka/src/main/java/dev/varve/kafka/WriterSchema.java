package dev.varve.kafka;

import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.message.AvroParts;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import dev.varve.kafka.protobuf.AbsentValues;
import java.util.Arrays;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A registry's schema, made ready to read the data that was written with it. */
interface WriterSchema {
  /** The last two matter only to Protobuf. */
  @Nullable MessagePart read(Frame frame, @Nullable Header messageName, AbsentValues absent);

  /**
   * Parses a schema.
   *
   * @param typedJson whether JSON takes its types from Kafka Connect's notes in the schema
   */
  static WriterSchema of(SchemaText schema, boolean typedJson) {
    return switch (schema.format()) {
      case AVRO -> avro(schema);
      case JSON ->
          json(
              typedJson
                  ? JsonSchemas.toConnect(ExactJson.parse(schema.text())).orElse(null)
                  : null);
      case PROTOBUF -> new ProtobufFrames(schema);
    };
  }

  private static WriterSchema avro(SchemaText schema) {
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    schema.references().forEach(parser::parse);
    AvroParts parts = new AvroParts(parser.parse(schema.text()));
    return (frame, messageName, absent) -> parts.binary(frame.bytes(), frame.start());
  }

  private static WriterSchema json(@Nullable ConnectSchema types) {
    return (frame, messageName, absent) -> {
      MessagePart part =
          MessagePart.ofJson(
              Arrays.copyOfRange(frame.bytes(), frame.start(), frame.bytes().length));
      return part == null || types == null ? part : new MessagePart(part.payload(), types);
    };
  }
}
