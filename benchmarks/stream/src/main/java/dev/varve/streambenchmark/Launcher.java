package dev.varve.streambenchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The checkout's launcher as a user runs it, in a folder that holds the settings and the lake. */
record Launcher(Path program, Path folder) {
  /** What one whole process cost. */
  record Usage(double wallSeconds, double cpuSeconds, long peakMegabytes) {}

  /** The launcher builds on first use, which must not be timed. */
  void build() throws IOException, InterruptedException {
    finish(start(List.of(program.toString(), "--version")));
  }

  Usage run() throws IOException, InterruptedException {
    Path usage = folder.resolve("usage");
    finish(
        start(
            List.of(
                "/usr/bin/time",
                "-f",
                "%e %U %S %M",
                "-o",
                usage.toString(),
                program.toString(),
                "run")));
    String[] figures = Files.readString(usage).strip().split(" ", -1);
    return new Usage(
        Double.parseDouble(figures[0]),
        Double.parseDouble(figures[1]) + Double.parseDouble(figures[2]),
        Long.parseLong(figures[3]) / 1024);
  }

  /** Its output has a line of JSON for each round that read something. */
  Process watch() throws IOException {
    return start(
        List.of(program.toString(), "run", "--watch", "--interval=1s", "--metrics=off", "--json"));
  }

  /** The one value that a query gives. */
  String value(String sql) throws IOException, InterruptedException {
    String row = finish(start(List.of(program.toString(), "query", "--output", "json", sql)));
    return new ObjectMapper().readTree(row).iterator().next().asText();
  }

  /** Returns the rest of the output of a process that must succeed. */
  String finish(Process process) throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(
          "Varve ended with status %d: %s"
              .formatted(process.exitValue(), Files.readString(folder.resolve("stderr"))));
    }
    return output;
  }

  private Process start(List<String> command) throws IOException {
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectError(ProcessBuilder.Redirect.appendTo(folder.resolve("stderr").toFile()))
        .start();
  }
}
