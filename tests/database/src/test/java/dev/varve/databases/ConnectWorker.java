package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.localkafka.Ports;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.cli.ConnectStandalone;
import org.apache.kafka.connect.json.JsonConverter;

/**
 * A standalone Kafka Connect worker on loopback, in a process of its own. It saves a connector's
 * offsets only when it stops that connector, so a crash loses all that came since.
 */
final class ConnectWorker implements AutoCloseable {
  private final Path folder;
  private final String address = "http://127.0.0.1:" + Ports.free();
  private final List<String> command = new ArrayList<>(Job.java(ConnectStandalone.class));
  private Process process;

  ConnectWorker(Path folder, String broker, List<Map<String, String>> connectors)
      throws IOException {
    this.folder = Files.createDirectories(folder);
    command.add(1, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    addSettings(
        "worker",
        Map.of(
            "bootstrap.servers",
            broker,
            "listeners",
            address,
            "key.converter",
            JsonConverter.class.getName(),
            "value.converter",
            JsonConverter.class.getName(),
            "offset.storage.file.filename",
            folder.resolve("offsets").toString(),
            "offset.flush.interval.ms",
            "3600000",
            "plugin.discovery",
            "service_load"));
    for (Map<String, String> connector : connectors) {
      addSettings(connector.get("name"), connector);
    }
    process = start();
  }

  /** An orderly restart, after which the connector goes on where it was. */
  void restart(String connector) throws IOException, InterruptedException {
    HttpResponse<String> response =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(
                        URI.create(address + "/connectors/" + connector + "/tasks/0/restart"))
                    .POST(HttpRequest.BodyPublishers.noBody())
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 204);
  }

  void crashAndStartAgain() throws IOException {
    close();
    process = start();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  String output() throws IOException {
    return Files.readString(folder.resolve("output"));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private void addSettings(String name, Map<String, String> settings) throws IOException {
    Properties properties = new Properties();
    properties.putAll(settings);
    Path file = folder.resolve(name + ".properties");
    try (Writer out = Files.newBufferedWriter(file)) {
      properties.store(out, null);
    }
    command.add(file.toString());
  }

  private Process start() throws IOException {
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("output").toFile()))
        .start();
  }
}
