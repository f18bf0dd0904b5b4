package dev.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.varve.KeyCounts;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Words;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A watch's Prometheus metrics and health check. Neither shows any of the data. */
final class Monitor implements Consumer<RunReport>, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
  private static final String DEFAULT_ADDRESS = "127.0.0.1:9464";
  private static final Pattern ADDRESS = Pattern.compile("(?:(.+):|:)?(\\d{1,5})");

  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Map<String, TableReport> latest = new ConcurrentHashMap<>();
  private final AtomicLong lastRound = new AtomicLong();
  private volatile boolean sourceFails;
  private @Nullable HttpServer server;

  private Monitor() {
    new JvmMemoryMetrics().bindTo(meters);
    Gauge.builder("varve.last.round.timestamp.seconds", lastRound::get)
        .description("When the latest round ended")
        .register(meters);
    Gauge.builder("varve.source.up", () -> sourceFails ? 0 : 1).register(meters);
  }

  /** A port alone is on loopback. Only an address that was asked for has to be free. */
  static Monitor serve(Optional<String> asked) {
    Monitor monitor = new Monitor();
    String address = asked.orElse(DEFAULT_ADDRESS);
    if (address.equals("off")) {
      return monitor;
    }
    Matcher parts = ADDRESS.matcher(address);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
      throw VarveException.wrongSettings(
          "'metrics' cannot be '%s'. Write a port, host:port, or off.", address);
    }
    try {
      monitor.listen(
          new InetSocketAddress(
              requireNonNullElse(parts.group(1), "127.0.0.1"), Integer.parseInt(parts.group(2))));
    } catch (IOException e) {
      if (asked.isPresent()) {
        throw VarveException.wrongSettings(
            "Cannot serve metrics on %s: %s. Choose another with --metrics.",
            address, e.getMessage());
      }
      LOG.warn("No metrics are served, as {} is taken. Choose another with --metrics.", address);
    }
    return monitor;
  }

  @Override
  public void accept(RunReport round) {
    sourceFails = !round.problems().isEmpty();
    lastRound.set(Instant.now().getEpochSecond());
    meters.timer("varve.round").record(Duration.ofMillis(Math.round(round.seconds() * 1000)));
    for (TableReport table : round.tables()) {
      String name = table.table();
      if (latest.put(name, table) == null) {
        gauge("varve.table.stopped", name, report -> report.stopped() ? 1 : 0);
        gauge("varve.pending.files", name, report -> report.pendingFiles().size());
      }
      meters
          .counter("varve.rows", "table", name, "fate", "logged")
          .increment((double) table.rowsLogged());
      meters
          .counter("varve.rows", "table", name, "fate", "rejected")
          .increment((double) table.rowsRejected());
      KeyCounts keys = table.keys();
      Map.of(
              "inserted",
              keys.inserted(),
              "updated",
              keys.updated(),
              "deleted",
              keys.deleted(),
              "imputed",
              keys.imputed(),
              "unchanged",
              keys.unchanged())
          .forEach(
              (fate, count) ->
                  meters
                      .counter("varve.keys", "table", name, "fate", fate)
                      .increment(count.doubleValue()));
    }
  }

  @Override
  public void close() {
    if (server != null) {
      server.stop(0);
    }
    meters.close();
  }

  private void gauge(String metric, String table, ToLongFunction<TableReport> value) {
    Gauge.builder(metric, () -> value.applyAsLong(requireNonNull(latest.get(table))))
        .tag("table", table)
        .register(meters);
  }

  private void listen(InetSocketAddress address) throws IOException {
    HttpServer http = HttpServer.create(address, 0);
    http.createContext("/metrics", exchange -> answer(exchange, 200, meters.scrape()));
    http.createContext(
        "/health",
        exchange -> {
          long stopped = latest.values().stream().filter(TableReport::stopped).count();
          String trouble =
              sourceFails
                  ? "the source cannot be read"
                  : stopped > 0 ? Words.count(stopped, "table") + " stopped" : null;
          answer(exchange, trouble == null ? 200 : 503, requireNonNullElse(trouble, "ok") + "\n");
        });
    http.start();
    server = http;
    LOG.info(
        "Serving /metrics and /health on {}:{}",
        address.getHostString(),
        http.getAddress().getPort());
  }

  private static void answer(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
