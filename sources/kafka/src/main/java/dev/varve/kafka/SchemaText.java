package dev.varve.kafka;

import dev.varve.internal.pipeline.source.events.BadMessage;
import java.util.List;
import java.util.stream.Stream;

/**
 * A schema as a registry has it.
 *
 * @param references the texts that it needs, each after those that it needs itself
 */
record SchemaText(Format format, String text, List<String> references) {
  /** Confluent and Glue use these names. */
  enum Format {
    AVRO,
    JSON,
    PROTOBUF;

    static Format named(String name) {
      return Stream.of(values())
          .filter(format -> format.name().equals(name))
          .findFirst()
          .orElseThrow(
              () -> new BadMessage("it is %s, and Varve reads Avro, JSON and Protobuf", name));
    }
  }
}
