package dev.varve.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import software.amazon.awssdk.services.glue.GlueClient;

/**
 * Stands in front of moto. It counts what is served, lets a test step in, and refuses a stale
 * version of a Glue table, as Glue does and moto does not.
 */
public final class Gateway {
  private static final Set<String> OF_ONE_HOP =
      Set.of(
          "connection", "content-length", "expect", "host", "upgrade", "transfer-encoding", "date");

  /**
   * A request that came.
   *
   * @param bytes of the response's body; 0 before it is known
   */
  public record Request(String method, String path, String query, long bytes) {
    public boolean isListing() {
      return query.contains("list-type=2");
    }
  }

  public record Reply(int status, String body) {
    public static Reply s3Error(int status, String code) {
      return new Reply(
          status, "<Error><Code>%1$s</Code><Message>%1$s</Message></Error>".formatted(code));
    }
  }

  private final URI moto;
  private final GlueClient glue;
  private final HttpServer server;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Map<String, List<Request>> served = new ConcurrentHashMap<>();
  private final Map<String, Function<Request, Reply>> interceptors = new ConcurrentHashMap<>();

  Gateway(URI moto, GlueClient glue) throws IOException {
    this.moto = moto;
    this.glue = glue;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
    server.setExecutor(Executors.newCachedThreadPool());
    server.createContext("/", this::serve);
    server.start();
  }

  public String address() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Sees each of a bucket's requests first. A null reply lets the request through. */
  public void intercept(String bucket, Function<Request, Reply> interceptor) {
    interceptors.put(bucket, interceptor);
  }

  /** A bucket's requests since the last call. */
  public List<Request> takeRequests(String bucket) {
    return requireNonNullElse(served.remove(bucket), List.of());
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      URI uri = exchange.getRequestURI();
      String bucket = StringUtils.substringBefore(uri.getPath().substring(1), "/");
      Request request =
          new Request(
              exchange.getRequestMethod(),
              uri.getPath(),
              requireNonNullElse(uri.getQuery(), ""),
              0);
      Reply reply = interceptors.getOrDefault(bucket, any -> null).apply(request);
      if (reply != null) {
        send(exchange, reply.status(), reply.body().getBytes(UTF_8));
      } else if ("AWSGlue.UpdateTable"
          .equals(exchange.getRequestHeaders().getFirst("X-Amz-Target"))) {
        updateTable(exchange, body);
      } else {
        HttpResponse<byte[]> response = ask(exchange, body);
        served
            .computeIfAbsent(bucket, name -> new CopyOnWriteArrayList<>())
            .add(
                new Request(
                    request.method(), request.path(), request.query(), response.body().length));
        relay(exchange, response);
      }
    }
  }

  private synchronized void updateTable(HttpExchange exchange, byte[] body) throws IOException {
    JsonNode update = new ObjectMapper().readTree(body);
    String current =
        glue.getTable(
                table ->
                    table
                        .databaseName(update.path("DatabaseName").asText())
                        .name(update.at("/TableInput/Name").asText()))
            .table()
            .versionId();
    if (update.has("VersionId") && !update.get("VersionId").asText().equals(current)) {
      send(exchange, 400, "{\"__type\": \"ConcurrentModificationException\"}".getBytes(UTF_8));
    } else {
      relay(exchange, ask(exchange, body));
    }
  }

  private HttpResponse<byte[]> ask(HttpExchange exchange, byte[] body) throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(moto + exchange.getRequestURI().toString()))
            .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body));
    copy(exchange.getRequestHeaders(), request::header);
    try {
      return client.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  private static void relay(HttpExchange exchange, HttpResponse<byte[]> response)
      throws IOException {
    copy(response.headers().map(), exchange.getResponseHeaders()::add);
    if (exchange.getRequestMethod().equals("HEAD")) {
      response
          .headers()
          .firstValue("content-length")
          .ifPresent(length -> exchange.getResponseHeaders().set("Content-Length", length));
    }
    send(exchange, response.statusCode(), response.body());
  }

  private static void copy(Map<String, List<String>> headers, BiConsumer<String, String> into) {
    headers.forEach(
        (name, values) -> {
          if (!OF_ONE_HOP.contains(name.toLowerCase(Locale.ROOT))) {
            values.forEach(value -> into.accept(name, value));
          }
        });
  }

  private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    boolean empty = body.length == 0 || exchange.getRequestMethod().equals("HEAD");
    exchange.sendResponseHeaders(status, empty ? -1 : body.length);
    if (!empty) {
      exchange.getResponseBody().write(body);
    }
  }
}
