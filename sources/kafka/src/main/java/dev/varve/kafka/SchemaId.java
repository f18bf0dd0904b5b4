package dev.varve.kafka;

import java.util.Optional;
import java.util.UUID;

/**
 * How a message names its schema.
 *
 * @param high the upper half of an id that is a UUID
 * @param topic with {@code ofKey}, tells Confluent's registry in which context a number counts;
 *     else empty
 */
record SchemaId(Form form, long high, long low, String topic, boolean ofKey) {
  enum Form {
    CONFLUENT_NUMBER,
    CONFLUENT_GUID,
    APICURIO_CONTENT,
    APICURIO_GLOBAL,
    GLUE_VERSION
  }

  static SchemaId of(Form form, long high, long low) {
    return new SchemaId(form, high, low, "", false);
  }

  UUID uuid() {
    return new UUID(high, low);
  }

  /** The subject under which a serializer registers a topic's schemas by default. */
  Optional<String> subject() {
    return topic.isEmpty() ? Optional.empty() : Optional.of(topic + (ofKey ? "-key" : "-value"));
  }

  /** Its place in the registry's API. */
  String path() {
    return switch (form) {
      case CONFLUENT_NUMBER -> "schemas/ids/" + low;
      case CONFLUENT_GUID -> "schemas/guids/" + uuid();
      case APICURIO_CONTENT -> "ids/contentIds/" + low;
      case APICURIO_GLOBAL -> "ids/globalIds/" + low;
      case GLUE_VERSION -> uuid().toString();
    };
  }
}
