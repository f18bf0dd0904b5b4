package dev.varve.benchmark.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * An SQL engine in a process that stays. It takes a statement on each line, and answers with a line
 * {@code row VALUES} for each row, then {@code done BYTES_SCANNED}. It ends at an error.
 */
public final class Session implements AutoCloseable {
  public static final String ROW = "row ";
  public static final String DONE = "done ";

  private final Processes processes;
  private final Path log;
  private final Process process;
  private final BufferedWriter requests;
  private final BufferedReader answers;

  public Session(Processes processes, List<String> command, Path log) throws IOException {
    this.processes = processes;
    this.log = log;
    this.process = processes.builder(command, log).start();
    this.requests = process.outputWriter(UTF_8);
    this.answers = process.inputReader(UTF_8);
  }

  /** The rows among a process's answers. */
  public static List<String> rows(List<String> answers) {
    return answers.stream()
        .filter(line -> line.startsWith(ROW))
        .map(line -> line.substring(ROW.length()))
        .toList();
  }

  @CanIgnoreReturnValue
  public List<String> run(List<String> statements) throws IOException {
    List<String> lines = new ArrayList<>();
    for (String statement : statements) {
      requests.append(statement).append('\n').flush();
      String line;
      do {
        line = answers.readLine();
        if (line == null) {
          throw new BenchmarkFailure("The engine failed; see " + log + ". It ran: " + statement);
        }
        lines.add(line);
      } while (!line.startsWith(DONE));
    }
    return lines;
  }

  /** The peak memory is that of the session so far, since a JVM keeps what it has taken. */
  public Outcome measure(List<String> statements, Path lake) throws IOException {
    Map<Path, Long> before = processes.settle(lake);
    double cpuBefore = cpuSeconds(process);
    long start = System.nanoTime();
    List<String> lines = run(statements);
    double wall = (System.nanoTime() - start) / 1e9;
    double cpu = cpuSeconds(process) - cpuBefore;
    long scanned =
        lines.stream()
            .filter(line -> line.startsWith(DONE))
            .mapToLong(line -> Long.parseLong(line.substring(DONE.length())))
            .sum();
    return new Outcome(
        new Measurement(wall, cpu, peakRssBytes(), Folders.bytesAdded(before, lake), scanned),
        lines);
  }

  public static double cpuSeconds(Process process) {
    return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  private long peakRssBytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmHWM"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024)
        .sum();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
