package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.VarveException;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.pipeline.source.events.AvroParts;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessagePart;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** A schema registry's REST API: Confluent's, or Apicurio's of version 2 or 3. */
final class Registry {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int MOST_REFERENCES = 400;

  /** Both kinds of framing begin with a zero byte, so the kind has to be declared. */
  enum Kind {
    CONFLUENT,
    APICURIO,
    APICURIO2
  }

  /** The registry answered that it has no such schema. */
  static final class UnknownSchema extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnknownSchema(String message) {
      super(message, null, false, false);
    }
  }

  private final Kind kind;
  private final String url;
  private final Optional<String> authorization;
  private final HttpClient http = HttpClient.newBuilder().connectTimeout(TIMEOUT).build();
  private final Map<String, Optional<AvroParts>> schemas = new ConcurrentHashMap<>();

  Registry(SettingsNode node) {
    node.allow("url", "type", "user", "password", "token");
    this.kind = node.get("type").choice(Kind.class).orElse(Kind.CONFLUENT);
    String given =
        node.get("url")
            .text()
            .filter(text -> text.matches("https?://[^@\\s]+"))
            .orElseThrow(
                () ->
                    node.get("url")
                        .wrong(
                            "must be an http or https address; give a user and password as settings"
                                + " of their own"));
    String api =
        kind == Kind.CONFLUENT || given.contains("/apis/registry/")
            ? ""
            : kind == Kind.APICURIO ? "/apis/registry/v3" : "/apis/registry/v2";
    this.url = given.replaceFirst("/+$", "") + api;
    Optional<String> basic =
        node.get("user")
            .credential()
            .map(
                user ->
                    "Basic "
                        + Base64.getEncoder()
                            .encodeToString(
                                (user + ":" + node.get("password").text().orElse(""))
                                    .getBytes(UTF_8)));
    this.authorization =
        node.get("token").credential().map(token -> "Bearer " + token.strip()).or(() -> basic);
    if (authorization.filter(header -> !header.matches("[ -~]*")).isPresent()) {
      throw node.get("token").wrong("must be one line of plain characters");
    }
  }

  Kind kind() {
    return kind;
  }

  /**
   * A schema by its place in the API, such as {@code schemas/ids/7}.
   *
   * @return empty for a JSON schema, whose messages need none to be read
   */
  Optional<AvroParts> schema(String path, Retry retry) {
    Optional<AvroParts> known = schemas.get(path);
    return known != null ? known : schemas.computeIfAbsent(path, missing -> fetch(path, retry));
  }

  private Optional<AvroParts> fetch(String path, Retry retry) {
    try {
      Schema.Parser parser =
          new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
      if (kind != Kind.CONFLUENT) {
        return Optional.of(
            new AvroParts(apicurio(path, path + "/references", parser, new HashSet<>(), retry)));
      }
      JsonNode answer = MessagePart.parse(get(path, retry));
      String type = answer.path("schemaType").asText("AVRO");
      if (!type.equals("AVRO") && !type.equals("JSON")) {
        throw VarveException.failed(
            "The schema %s/%s is %s. Varve reads Avro and JSON.", url, path, type);
      }
      return type.equals("JSON")
          ? Optional.empty()
          : Optional.of(new AvroParts(confluent(answer, parser, new HashSet<>(), retry)));
    } catch (AvroRuntimeException | BadMessage e) {
      throw VarveException.failed(
          "%s/%s did not give an Avro schema (%s). Check source.kafka.registry.",
          url, path, VarveException.describe(e));
    }
  }

  private Schema confluent(JsonNode answer, Schema.Parser parser, Set<String> parsed, Retry retry) {
    for (JsonNode reference : answer.path("references")) {
      String path =
          "subjects/%s/versions/%s"
              .formatted(segment(reference, "subject"), segment(reference, "version"));
      if (isNew(path, parsed)) {
        confluent(MessagePart.parse(get(path + "?deleted=true", retry)), parser, parsed, retry);
      }
    }
    return parser.parse(answer.path("schema").asText());
  }

  /** Apicurio's serializers register each nested record as a schema of its own. */
  private Schema apicurio(
      String content, String references, Schema.Parser parser, Set<String> parsed, Retry retry) {
    String text = get(content, retry);
    for (JsonNode reference : MessagePart.parse(get(references, retry))) {
      String group = reference.hasNonNull("groupId") ? segment(reference, "groupId") : "default";
      String version =
          "groups/%s/artifacts/%s/versions/%s"
              .formatted(group, segment(reference, "artifactId"), segment(reference, "version"));
      if (isNew(version, parsed)) {
        apicurio(
            url.endsWith("/v2") ? version : version + "/content",
            version + "/references",
            parser,
            parsed,
            retry);
      }
    }
    return parser.parse(text);
  }

  private static boolean isNew(String path, Set<String> parsed) {
    return parsed.size() < MOST_REFERENCES && parsed.add(path);
  }

  private static String segment(JsonNode reference, String field) {
    return URLEncoder.encode(reference.path(field).asText(), UTF_8).replace("+", "%20");
  }

  private String get(String path, Retry retry) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + "/" + path)).timeout(TIMEOUT);
    authorization.ifPresent(header -> request.header("Authorization", header));
    return retry.until(() -> body(send(request.build()), path));
  }

  private HttpResponse<String> send(HttpRequest request) {
    try {
      return http.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new Retry.Outage(
          "The schema registry at %s does not answer (%s)"
              .formatted(url, VarveException.describe(e)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw VarveException.external("Interrupted while asking the schema registry.");
    }
  }

  /**
   * A proxy in front of a registry that is down may say 404 too, but not in the registry's words.
   */
  private String body(HttpResponse<String> response, String path) {
    int status = response.statusCode();
    if (status == 200) {
      return response.body();
    }
    if (status == 404 && response.body().matches("(?s).*(40403|(Content|Artifact)NotFound).*")) {
      throw new UnknownSchema("the registry at %s has no schema %s".formatted(url, path));
    }
    if (status == 401 || status == 403) {
      throw VarveException.external(
          "The schema registry at %s refuses Varve (HTTP %d). Check its user, password or token.",
          url, status);
    }
    throw new Retry.Outage(
        "The schema registry at %s answers HTTP %d for %s".formatted(url, status, path));
  }
}
