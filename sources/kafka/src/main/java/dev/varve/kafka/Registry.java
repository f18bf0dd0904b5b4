package dev.varve.kafka;

import dev.varve.VarveException;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.pipeline.source.events.BadMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.AvroRuntimeException;

/** The schemas of a registry, each fetched once. Safe for many threads. */
final class Registry implements AutoCloseable {
  /** A watch asks again after this for a schema that was unknown, which may have been imported. */
  private static final Duration ASK_AGAIN = Duration.ofMinutes(1);

  /** Binary keys can name any number of schemas that do not exist. */
  private static final int MOST_UNKNOWN = 10_000;

  /**
   * Confluent's and Apicurio's frames all begin with a zero byte, so the kind has to be declared.
   */
  enum Kind {
    CONFLUENT,
    APICURIO,
    APICURIO2,
    GLUE
  }

  /** How one kind of registry is asked. */
  interface Api extends AutoCloseable {
    SchemaText fetch(SchemaId id, Retry retry);

    @Override
    default void close() {}
  }

  /** The registry answered that it has no such schema. */
  static final class UnknownSchema extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnknownSchema(String message) {
      super(message, null, false, false);
    }
  }

  private record Unknown(String reason, Instant until) {}

  private final Kind kind;
  private final Api api;
  private final Map<SchemaId, WriterSchema> schemas = new ConcurrentHashMap<>();
  private final Map<SchemaId, Unknown> unknown = new ConcurrentHashMap<>();

  Registry(SettingsNode node) {
    node.allow("url", "type", "user", "password", "token", "region", "absent_values");
    this.kind = node.get("type").choice(Kind.class).orElse(Kind.CONFLUENT);
    if (kind != Kind.GLUE && node.get("region").isSet()) {
      throw node.get("region").wrong("is only for the type glue");
    }
    this.api = kind == Kind.GLUE ? new GlueRegistry(node) : new RestRegistry(node, kind);
  }

  static Optional<String> url(SettingsNode node) {
    Optional<String> url = node.get("url").text();
    if (url.filter(text -> !text.matches("https?://[^@\\s]+")).isPresent()) {
      throw wrongUrl(node);
    }
    return url;
  }

  static VarveException wrongUrl(SettingsNode node) {
    return node.get("url")
        .wrong(
            "must be an http or https address; give a user and password as settings of their own");
  }

  Kind kind() {
    return kind;
  }

  WriterSchema schema(SchemaId id, Retry retry) {
    WriterSchema known = schemas.get(id);
    return known != null ? known : schemas.computeIfAbsent(id, missing -> fetch(id, retry));
  }

  @Override
  public void close() {
    api.close();
  }

  private WriterSchema fetch(SchemaId id, Retry retry) {
    if ((id.form() == SchemaId.Form.GLUE_VERSION) != (kind == Kind.GLUE)) {
      throw new UnknownSchema(
          "it names a schema in %s, which is not the type of source.kafka.registry"
              .formatted(
                  kind == Kind.GLUE
                      ? "Confluent's or Apicurio's registry"
                      : "AWS Glue's registry"));
    }
    Unknown before = unknown.get(id);
    if (before != null && Instant.now().isBefore(before.until())) {
      throw new UnknownSchema(before.reason());
    }
    try {
      // Tables that Confluent's JSON has fed have the types of their values, and keep them.
      return WriterSchema.of(api.fetch(id, retry), kind == Kind.GLUE);
    } catch (UnknownSchema e) {
      if (unknown.size() > MOST_UNKNOWN) {
        unknown.clear();
      }
      unknown.put(id, new Unknown(String.valueOf(e.getMessage()), Instant.now().plus(ASK_AGAIN)));
      throw e;
    } catch (AvroRuntimeException | BadMessage | IllegalStateException e) {
      throw VarveException.failed(
          "Cannot read the schema %s of %s: %s. Check source.kafka.registry.",
          id.path(), api, VarveException.describe(e));
    }
  }
}
