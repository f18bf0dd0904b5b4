package dev.varve.benchmark.sizes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.benchmark.data.Dataset;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/**
 * The folder of a case's files, the settings for them, and the runs that come before the timed one.
 */
final class Source {
  /** A run of Varve. */
  interface Run {
    void take() throws IOException;
  }

  private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");
  private static final int BUFFER = 1 << 16;

  private final Path folder;
  private final Run untimed;

  Source(Path folder, Run untimed) {
    this.folder = folder;
    this.untimed = untimed;
  }

  static Path settings(Path folder) {
    return folder.resolve("varve.yaml");
  }

  static Path lake(Path folder) {
    return folder.resolve("lake");
  }

  /** The time of a table's nth change, in milliseconds since 1970. */
  static long time(long change) {
    return START.plusSeconds(change).toEpochMilli();
  }

  /** The same for a CSV file. */
  static String stamp(long change) {
    return Instant.ofEpochMilli(time(change)).toString();
  }

  void configure(String settings) throws IOException {
    Files.writeString(settings(folder), "source: {path: raw}\nlake: {path: lake}\n" + settings);
  }

  /** A new file in the table's folder, packed if its name says so. */
  Writer file(String name) throws IOException {
    Path table = Files.createDirectories(folder.resolve("raw").resolve(Dataset.TABLE));
    OutputStream out = Files.newOutputStream(table.resolve(name));
    return new BufferedWriter(
        new OutputStreamWriter(name.endsWith(".gz") ? new QuickGzip(out) : out, UTF_8), BUFFER);
  }

  /** Has Varve take the files so far, without timing it. */
  void take() throws IOException {
    untimed.take();
  }

  private static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream out) throws IOException {
      super(out, BUFFER);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
