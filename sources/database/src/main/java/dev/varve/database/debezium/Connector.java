package dev.varve.database.debezium;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Json;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One run of a Debezium connector, whose records are pulled. It keeps no state anywhere. */
public final class Connector implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMillis(50);

  private static final Map<String, String> TUNING =
      Map.of(
          "poll.interval.ms", "20",
          "statistics.metrics.enabled", "false",
          "max.batch.size", "1024",
          "max.queue.size", "4096",
          "max.queue.size.in.bytes", String.valueOf(32 << 20));

  /** A connector that restarted by itself, or passed over an event, would go unnoticed. */
  private static final Map<String, String> FIXED =
      Map.of(
          "errors.max.retries", "0",
          "event.processing.failure.handling.mode", "fail",
          "event.converting.failure.handling.mode", "fail",
          "skipped.operations", "none",
          "tombstones.on.delete", "false",
          "extended.headers.enabled", "false",
          "offset.storage", StartingOffset.class.getName(),
          "offset.flush.interval.ms", "0");

  private record Batch(
      List<ChangeEvent<SourceRecord, SourceRecord>> events,
      RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer) {}

  private final BlockingQueue<Batch> batches = new ArrayBlockingQueue<>(2);
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
  private volatile boolean closing;
  private @Nullable Batch current;
  private int next;

  /**
   * @param offset where to start, in the connector's terms; empty to leave that to the connector
   */
  public Connector(Map<String, String> connector, Map<String, Object> offset) {
    Properties properties = new Properties();
    properties.putAll(TUNING);
    properties.putAll(connector);
    properties.putAll(FIXED);
    // Engines in one process that share a name wait for each other's JMX registrations.
    String name = "varve-" + UUID.randomUUID();
    properties.put("name", name);
    properties.put("topic.prefix", name);
    properties.put(StartingOffset.SETTING, offset.isEmpty() ? "" : Json.write(offset));
    engine =
        DebeziumEngine.create(Connect.class)
            .using(properties)
            .using(Connector.class.getClassLoader())
            .using(
                new DebeziumEngine.ConnectorCallback() {
                  @Override
                  public void pollingStarted() {
                    started.complete(null);
                  }
                })
            .using((success, message, error) -> end(error))
            .notifying((events, committer) -> offer(new Batch(events, committer)))
            .build();
    Thread thread = new Thread(engine, "varve-debezium");
    thread.setDaemon(true);
    thread.start();
  }

  /** A connector's list that matches exactly these tables, or these columns with their tables. */
  public static String only(Collection<?> names) {
    return names.stream()
        .map(name -> Pattern.quote(name.toString()).replace(",", "\\E\\x2c\\Q"))
        .collect(joining(","));
  }

  /** Null if nothing comes within a moment. Throws what has stopped the connector. */
  public @Nullable SourceRecord poll() {
    try {
      if (current == null || next == current.events().size()) {
        Batch batch = batches.poll(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        if (batch == null) {
          if (ended.isDone()) {
            ended.join();
            throw VarveException.external("Debezium has stopped without a reason");
          }
          return null;
        }
        current = batch;
        next = 0;
      }
      return current.events().get(next++).value();
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** The record that was polled last, for {@link Receipt#confirm} once it is in the lake. */
  public Receipt receipt() {
    Batch batch = requireNonNull(current);
    ChangeEvent<SourceRecord, SourceRecord> event = batch.events().get(next - 1);
    return () -> {
      try {
        batch.committer().markProcessed(event);
        batch.committer().markBatchFinished();
      } catch (InterruptedException e) {
        throw interrupted(e);
      }
    };
  }

  /** Lets the connector tell its database that all up to a record may be forgotten. */
  public interface Receipt {
    void confirm();
  }

  @Override
  public void close() {
    closing = true;
    // The engine refuses to be closed while it starts, and once it has begun to stop.
    CompletableFuture.anyOf(started, ended).exceptionally(reportedByPoll -> null).join();
    try {
      engine.close();
    } catch (IOException | IllegalStateException e) {
      LoggerFactory.getLogger(Connector.class).debug("The engine had stopped by itself", e);
    }
  }

  private void offer(Batch batch) throws InterruptedException {
    boolean done = batch.events().isEmpty();
    while (!done && !closing) {
      done = batches.offer(batch, PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  private void end(@Nullable Throwable error) {
    if (error == null) {
      ended.complete(null);
    } else {
      ended.completeExceptionally(error);
    }
  }

  private static VarveException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new VarveException(ExitStatus.FAILED, "Interrupted while reading the database", cause);
  }
}
