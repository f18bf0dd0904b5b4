package dev.varve.benchmark.commits;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.measure.Session;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A {@code varve run --watch} that is handed one file at a time. */
final class Watch implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path lake;
  private final Path log;
  private final Process process;
  private final BufferedReader reports;

  Watch(List<String> run, Path lake) throws IOException {
    List<String> command = new ArrayList<>(run);
    command.addAll(List.of("--watch", "--interval", "100ms", "--metrics", "off"));
    this.lake = lake;
    this.log = lake.resolveSibling("watch.log");
    this.process = new ProcessBuilder(command).redirectError(log.toFile()).start();
    this.reports = process.inputReader(UTF_8);
  }

  /** Moves a file into a table's folder, and measures until the watch reports its round. */
  Measurement deliver(Path file, Path folder) throws IOException {
    // A watch takes an old file at once, where it would look at a new one twice.
    Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofHours(1))));
    Map<Path, Long> before = Folders.tableFileSizes(lake);
    double cpuBefore = Session.cpuSeconds(process);
    long start = System.nanoTime();
    Files.move(file, folder.resolve(file.getFileName()));
    awaitRound();
    return new Measurement(
        (System.nanoTime() - start) / 1e9,
        Session.cpuSeconds(process) - cpuBefore,
        0,
        Folders.bytesAdded(before, lake),
        0);
  }

  private void awaitRound() throws IOException {
    String line = reports.readLine();
    if (line == null) {
      throw new BenchmarkFailure("The watch ended early. See " + log + ".");
    }
    JsonNode report = JSON.readTree(line);
    if (!report.findValues("problems").stream().allMatch(JsonNode::isEmpty)) {
      throw new BenchmarkFailure("The watch has a problem: " + line);
    }
    if (report.findValues("rows_logged").stream().allMatch(rows -> rows.asLong() == 0)) {
      awaitRound();
    }
  }

  @Override
  public void close() {
    process.toHandle().destroy();
    process.onExit().join();
  }
}
