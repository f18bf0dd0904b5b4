package dev.varve.localkafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Answers the few requests that a reader makes of Confluent's or Apicurio's registry. */
public final class RegistryStandIn implements AutoCloseable {
  /** An HTTP status and a body. */
  public record Answer(int status, String body) {}

  private static final Answer CONFLUENT_UNKNOWN =
      new Answer(404, "{\"error_code\":40403,\"message\":\"Schema not found\"}");
  private static final Answer APICURIO_UNKNOWN =
      new Answer(404, "{\"status\":404,\"name\":\"ContentNotFoundException\"}");

  private final HttpServer server;
  private final Map<String, String> bodies = new ConcurrentHashMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final AtomicInteger failuresLeft = new AtomicInteger();
  private volatile Answer failure = new Answer(503, "down");
  private volatile @Nullable String authorization;

  public RegistryStandIn() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::respond);
    server.start();
  }

  /** A schema as Confluent's registry gives it. */
  public static ObjectNode confluentBody(Schema schema) {
    return JsonNodeFactory.instance.objectNode().put("schema", schema.toString());
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The paths that have been asked for, with their queries. */
  public List<String> requests() {
    return List.copyOf(requests);
  }

  /** A path with a query answers only that query, and one without it answers any. */
  public void serve(String path, Object body) {
    bodies.put(path, body.toString());
  }

  public void requireAuthorization(String header) {
    authorization = header;
  }

  public void failNext(int requests, Answer answer) {
    failure = answer;
    failuresLeft.set(requests);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void respond(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer = answerTo(exchange);
      byte[] body = answer.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(answer.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Answer answerTo(HttpExchange exchange) {
    if (failuresLeft.getAndDecrement() > 0) {
      return failure;
    }
    String expected = authorization;
    if (expected != null
        && !expected.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      return new Answer(401, "{\"error_code\":401,\"message\":\"Unauthorized\"}");
    }
    String path = exchange.getRequestURI().getPath();
    String query = exchange.getRequestURI().getQuery();
    String request = query == null ? path : path + "?" + query;
    requests.add(request);
    String body = bodies.getOrDefault(request, bodies.get(path));
    if (body != null) {
      return new Answer(200, body);
    }
    return path.startsWith("/apis/registry/") ? APICURIO_UNKNOWN : CONFLUENT_UNKNOWN;
  }
}
