package dev.varve.sparkbenchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a driver and its two executors took, by Linux's own counters, in bytes and seconds.
 *
 * @param read all that the three asked of files and sockets, their own jars included
 * @param driverHeap the most that a garbage collection left
 * @param executorMemory the larger executor's peak resident size
 */
record Usage(
    double seconds,
    double cpuSeconds,
    long read,
    long written,
    long driverHeap,
    long driverMemory,
    long executorMemory) {
  static final String HEADING =
      "| Wall (s) | CPU (s) | Read (MB) | Written (MB) | Driver heap (MB) | Driver RSS (MB) |"
          + " Executor RSS (MB) |";

  private static final Pattern HEAP_LEFT = Pattern.compile("->(\\d+)M");

  /** Waits for the driver's end. */
  static Usage watch(Process driver, Path gcLog) throws IOException, InterruptedException {
    long start = System.nanoTime();
    List<ProcessHandle> executors = List.of();
    List<Counters> last = List.of();
    while (!driver.waitFor(100, TimeUnit.MILLISECONDS)) {
      if (executors.size() < 2) {
        executors =
            driver
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains("--executor-id"))
                .toList();
        continue;
      }
      // A parent takes over the counters of a child that has ended, so only whole samples count.
      List<Counters> sample =
          Stream.concat(Stream.of(driver.toHandle()), executors.stream())
              .flatMap(process -> Counters.of(process).stream())
              .toList();
      last = sample.size() == 3 ? sample : last;
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    if (last.isEmpty() && driver.exitValue() == 0) {
      throw new IllegalStateException("The driver started no two executors.");
    }
    return new Usage(
        seconds,
        last.stream().mapToDouble(Counters::cpuSeconds).sum(),
        last.stream().mapToLong(Counters::read).sum(),
        last.stream().mapToLong(Counters::written).sum(),
        HEAP_LEFT
            .matcher(Files.readString(gcLog))
            .results()
            .mapToLong(left -> Long.parseLong(left.group(1)) << 20)
            .max()
            .orElse(0),
        last.stream().limit(1).mapToLong(Counters::peak).sum(),
        last.stream().skip(1).mapToLong(Counters::peak).max().orElse(0));
  }

  String row() {
    return String.format(
        Locale.ROOT,
        "| %.1f | %.1f | %,.0f | %,.0f | %,.0f | %,.0f | %,.0f |",
        seconds,
        cpuSeconds,
        read / 1e6,
        written / 1e6,
        driverHeap / 1e6,
        driverMemory / 1e6,
        executorMemory / 1e6);
  }

  private record Counters(double cpuSeconds, long read, long written, long peak) {
    /** Empty once the process has ended. */
    static Optional<Counters> of(ProcessHandle process) {
      Path folder = Path.of("/proc/" + process.pid());
      try {
        String text =
            Files.readString(folder.resolve("io")) + Files.readString(folder.resolve("status"));
        return Optional.of(
            new Counters(
                process.info().totalCpuDuration().orElseThrow(IOException::new).toMillis() / 1e3,
                number(text, "rchar"),
                number(text, "wchar"),
                number(text, "VmHWM") << 10));
      } catch (IOException ended) {
        return Optional.empty();
      }
    }

    private static long number(String text, String name) throws IOException {
      MatchResult line =
          Pattern.compile(name + ":\\s+(\\d+)")
              .matcher(text)
              .results()
              .findFirst()
              .orElseThrow(IOException::new);
      return Long.parseLong(line.group(1));
    }
  }
}
