package dev.varve.localkafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Answers the requests that AWS's serializer and a reader make of Glue's schema registry. */
public final class GlueRegistryStandIn implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpServer server;
  private final Map<String, ObjectNode> versions = new ConcurrentHashMap<>();
  private volatile @Nullable String refusal;

  public GlueRegistryStandIn() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::respond);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Adds a schema, whose format is AVRO, JSON or PROTOBUF. */
  public UUID register(String format, String definition) {
    UUID id = UUID.nameUUIDFromBytes(definition.getBytes(UTF_8));
    versions.put(
        id.toString(),
        JSON.createObjectNode()
            .put("SchemaVersionId", id.toString())
            .put("Status", "AVAILABLE")
            .put("DataFormat", format)
            .put("SchemaDefinition", definition));
    return id;
  }

  /** Answers every request with this error; null ends that. */
  public void refuseWith(@Nullable String error) {
    refusal = error;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void respond(HttpExchange exchange) throws IOException {
    try (exchange) {
      String error = refusal;
      ObjectNode answer =
          error != null
              ? error(error)
              : answerTo(
                  String.valueOf(exchange.getRequestHeaders().getFirst("X-Amz-Target")),
                  JSON.readTree(exchange.getRequestBody()));
      byte[] body = JSON.writeValueAsBytes(answer);
      exchange.sendResponseHeaders(answer.has("__type") ? 400 : 200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  /** A serializer creates a schema once it is told that there is none. */
  private ObjectNode answerTo(String action, JsonNode request) {
    String id =
        action.equals("AWSGlue.CreateSchema")
            ? register(
                    request.path("DataFormat").asText(), request.path("SchemaDefinition").asText())
                .toString()
            : request.path("SchemaVersionId").asText();
    return versions.getOrDefault(id, error("EntityNotFoundException"));
  }

  private static ObjectNode error(String type) {
    return JSON.createObjectNode().put("__type", type).put("Message", "Schema is not found.");
  }
}
