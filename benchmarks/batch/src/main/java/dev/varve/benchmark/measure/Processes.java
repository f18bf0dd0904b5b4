package dev.varve.benchmark.measure;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs child processes one at a time, and keeps the latest one's output in a folder. */
public final class Processes {
  /** The checkout whose launcher is timed. */
  public static final Path CHECKOUT =
      Path.of(System.getProperty("varve.checkout", ".")).toAbsolutePath();

  private static final String GNU_TIME = "/usr/bin/time";

  /** The exit status with which {@code timeout} says that it has ended its command. */
  private static final int TIMED_OUT = 124;

  private final Path folder;

  public Processes(Path folder) throws IOException {
    if (!Files.isExecutable(Path.of(GNU_TIME))) {
      throw new BenchmarkFailure("Cannot measure without " + GNU_TIME + ". Install GNU time.");
    }
    this.folder = Files.createDirectories(folder);
  }

  /** The command, but failing if it takes longer than this. */
  public static List<String> within(int seconds, List<String> command) {
    List<String> limited =
        new ArrayList<>(List.of("timeout", "--foreground", "--kill-after=10", "" + seconds));
    limited.addAll(command);
    return limited;
  }

  /** Returns the standard output of a command that must succeed. */
  @CanIgnoreReturnValue
  public List<String> run(List<String> command) throws IOException {
    Path out = folder.resolve("stdout");
    Path err = folder.resolve("stderr");
    Process process = builder(command, err).redirectOutput(out.toFile()).start();
    int status = process.onExit().join().exitValue();
    if (status == TIMED_OUT) {
      throw new BenchmarkFailure("A process reached its time limit.");
    }
    if (status != 0) {
      throw new BenchmarkFailure(
          "A process ended with status %d:%n%s%s"
              .formatted(status, Files.readString(out), Files.readString(err)));
    }
    return Files.readAllLines(out);
  }

  /** Runs a command that writes to {@code lake}. */
  public Outcome measure(List<String> command, Path lake) throws IOException {
    Path usage = folder.resolve("usage");
    List<String> timed =
        new ArrayList<>(List.of(GNU_TIME, "-f", "%e %U %S %M", "-o", usage.toString()));
    timed.addAll(command);
    Map<Path, Long> before = settle(lake);
    List<String> lines = run(timed);
    String[] figures = Files.readString(usage).strip().split(" ", -1);
    return new Outcome(
        new Measurement(
            Double.parseDouble(figures[0]),
            Double.parseDouble(figures[1]) + Double.parseDouble(figures[2]),
            Long.parseLong(figures[3]) * 1024,
            Folders.bytesAdded(before, lake),
            0),
        lines);
  }

  /** Returns the sizes of the lake's files, once they and all else are on the disk. */
  Map<Path, Long> settle(Path lake) throws IOException {
    // Otherwise the next process would pay for writing back what was generated or restored.
    run(List.of("sync"));
    return Folders.tableFileSizes(lake);
  }

  ProcessBuilder builder(List<String> command, Path log) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    return builder.redirectError(log.toFile());
  }
}
