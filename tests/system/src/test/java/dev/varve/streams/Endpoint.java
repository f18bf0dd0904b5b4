package dev.varve.streams;

import dev.varve.localkafka.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Where a watch is told to serve its metrics and health check. */
final class Endpoint {
  private final int port = Ports.free();
  private final HttpClient http = HttpClient.newHttpClient();

  String option() {
    return "--metrics=" + port;
  }

  /** The status, a space and the body. */
  String get(String path) throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build(),
            HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body().strip();
  }
}
