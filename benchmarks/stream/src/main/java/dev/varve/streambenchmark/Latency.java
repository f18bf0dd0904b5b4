package dev.varve.streambenchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.Producer;

/**
 * Sends events at a steady rate to a topic of one partition, and notes when a watch has committed
 * each to all three tables.
 */
final class Latency {
  static final int EVENTS_PER_SECOND = 1000;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final double[] seconds;
  private final List<Long> megabytes = new ArrayList<>();
  private int committed;
  private double cpuSeconds;

  private Latency(int events) {
    seconds = new double[events];
  }

  static Latency measure(Launcher varve, Producer<byte[], byte[]> producer, Messages messages)
      throws IOException, InterruptedException {
    Latency latency = new Latency(Math.toIntExact(messages.workload().events()));
    Process watch = varve.watch();
    try {
      latency.follow(watch, producer, messages);
    } finally {
      watch.toHandle().destroy();
    }
    varve.finish(watch);
    return latency;
  }

  /** The delay that this share of the events did not exceed. */
  double percentile(double share) {
    return Arrays.stream(seconds).sorted().toArray()[(int) Math.ceil(share * seconds.length) - 1];
  }

  /** The watch's resident memory after this share of its rounds. */
  long megabytesAt(double share) {
    return megabytes.get((int) Math.ceil(share * megabytes.size()) - 1);
  }

  double cpuSecondsPerRound() {
    return cpuSeconds / megabytes.size();
  }

  static double cpuSecondsOf(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  private void follow(Process watch, Producer<byte[], byte[]> producer, Messages messages)
      throws IOException {
    BufferedReader reports = watch.inputReader(UTF_8);
    // The clock starts once the first event is through, and so the watch is up.
    send(producer, messages, 0);
    committed = rowsOfNextRound(reports);
    double cpuAtStart = cpuSecondsOf(watch.toHandle());
    long start = System.nanoTime();
    CompletableFuture<Void> sender =
        CompletableFuture.runAsync(
            () -> {
              for (int event = 1; event < seconds.length; event++) {
                LockSupport.parkNanos(due(start, event) - System.nanoTime());
                send(producer, messages, event);
              }
            });
    while (committed < seconds.length) {
      int reached = Math.min(seconds.length, committed + rowsOfNextRound(reports));
      long now = System.nanoTime();
      for (; committed < reached; committed++) {
        seconds[committed] = (now - due(start, committed)) / 1e9;
      }
      megabytes.add(residentMegabytes(watch));
    }
    sender.join();
    cpuSeconds = cpuSecondsOf(watch.toHandle()) - cpuAtStart;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The referee finds any event that was lost.
  private static void send(Producer<byte[], byte[]> producer, Messages messages, int event) {
    producer.send(messages.of(event));
  }

  private static long due(long start, int event) {
    return start + SECONDS.toNanos(event) / EVENTS_PER_SECOND;
  }

  private static int rowsOfNextRound(BufferedReader reports) throws IOException {
    String line = reports.readLine();
    if (line == null) {
      throw new IOException("The watch ended early.");
    }
    JsonNode report = JSON.readTree(line);
    if (!report.findValues("problems").stream().allMatch(JsonNode::isEmpty)) {
      throw new IOException("The watch has a problem: " + line);
    }
    return report.required("tables").required(0).required("rows_logged").asInt();
  }

  private static long residentMegabytes(Process process) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmRSS:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024)
        .sum();
  }
}
