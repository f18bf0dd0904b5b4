package dev.varve.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.VarveException;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A schema registry's REST API: Confluent's, or Apicurio's of version 2 or 3. */
final class RestRegistry implements Registry.Api {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int MOST_REFERENCES = 400;

  /** What comes before the name of a subject that is not in the default context. */
  private static final Pattern CONTEXT = Pattern.compile("^:\\.[^:]*:");

  private final Registry.Kind kind;
  private final String url;
  private final Optional<String> authorization;
  private final HttpClient http = HttpClient.newBuilder().connectTimeout(TIMEOUT).build();

  RestRegistry(SettingsNode node, Registry.Kind kind) {
    this.kind = kind;
    String given = Registry.url(node).orElseThrow(() -> Registry.wrongUrl(node));
    String api =
        kind == Registry.Kind.CONFLUENT || given.contains("/apis/registry/")
            ? ""
            : kind == Registry.Kind.APICURIO ? "/apis/registry/v3" : "/apis/registry/v2";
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

  @Override
  public SchemaText fetch(SchemaId id, Retry retry) {
    List<String> references = new ArrayList<>();
    if (kind != Registry.Kind.CONFLUENT) {
      String text =
          apicurio(id.path(), id.path() + "/references", references, new HashSet<>(), retry);
      return new SchemaText(formatOf(text), text, references);
    }
    JsonNode answer = ExactJson.parse(inContext(id, retry));
    String text = confluent(answer, references, new HashSet<>(), retry);
    return new SchemaText(
        SchemaText.Format.named(answer.path("schemaType").asText("AVRO")), text, references);
  }

  @Override
  public String toString() {
    return "the registry at " + url;
  }

  /**
   * Each context numbers its schemas for itself, and the registry finds the right one by the
   * subject. Where none has the subject, Confluent's falls back on the default context, but others
   * may not.
   */
  private String inContext(SchemaId id, Retry retry) {
    if (id.subject().isPresent()) {
      try {
        return get(id.path() + "?subject=" + id.subject().get(), retry);
      } catch (Registry.UnknownSchema e) {
        return get(id.path(), retry);
      }
    }
    return get(id.path(), retry);
  }

  /** A reference that names no context is in that of the schema which has it. */
  private String confluent(JsonNode answer, List<String> texts, Set<String> parsed, Retry retry) {
    Matcher context = CONTEXT.matcher(answer.path("subject").asText());
    String inherited = context.find() ? context.group() : "";
    for (JsonNode reference : answer.path("references")) {
      String subject = reference.path("subject").asText();
      String path =
          "subjects/%s/versions/%s"
              .formatted(
                  segment(CONTEXT.matcher(subject).find() ? subject : inherited + subject),
                  segment(reference, "version"));
      if (isNew(path, parsed)) {
        texts.add(
            confluent(ExactJson.parse(get(path + "?deleted=true", retry)), texts, parsed, retry));
      }
    }
    return answer.path("schema").asText();
  }

  /** Apicurio's serializers register each nested record as a schema of its own. */
  private String apicurio(
      String content, String references, List<String> texts, Set<String> parsed, Retry retry) {
    String text = get(content, retry);
    for (JsonNode reference : ExactJson.parse(get(references, retry))) {
      String group = reference.hasNonNull("groupId") ? segment(reference, "groupId") : "default";
      String version =
          "groups/%s/artifacts/%s/versions/%s"
              .formatted(group, segment(reference, "artifactId"), segment(reference, "version"));
      if (isNew(version, parsed)) {
        texts.add(
            apicurio(
                url.endsWith("/v2") ? version : version + "/content",
                version + "/references",
                texts,
                parsed,
                retry));
      }
    }
    return text;
  }

  /** Apicurio gives only the text. */
  private static SchemaText.Format formatOf(String text) {
    if (!text.matches("(?s)\\s*[{\\[\"].*")) {
      return SchemaText.Format.PROTOBUF;
    }
    JsonNode schema = ExactJson.parse(text);
    return schema.has("$schema") || schema.path("type").asText().equals("object")
        ? SchemaText.Format.JSON
        : SchemaText.Format.AVRO;
  }

  private static boolean isNew(String path, Set<String> parsed) {
    return parsed.size() < MOST_REFERENCES && parsed.add(path);
  }

  private static String segment(JsonNode reference, String field) {
    return segment(reference.path(field).asText());
  }

  private static String segment(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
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
      throw new Registry.UnknownSchema("the registry at %s has no schema %s".formatted(url, path));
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
