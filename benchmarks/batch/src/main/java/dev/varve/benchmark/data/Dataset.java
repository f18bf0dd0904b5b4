package dev.varve.benchmark.data;

import static java.util.Objects.requireNonNull;

import dev.varve.benchmark.measure.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The generated files and expected results of one table, each made once and then kept. */
public final class Dataset {
  public static final String TABLE = "orders";

  /** Fills a folder. */
  interface Writer {
    void write(Path folder) throws IOException;
  }

  private final Shape shape;
  private final Path folder;

  /** The same rows as usual CSV files, if this table has them in another form of CSV. */
  private final Optional<Dataset> usualCsv;

  private final Map<Job, List<Column>> columns = new EnumMap<>(Job.class);

  public Dataset(Path cache, Shape shape) {
    this.shape = shape;
    this.folder = cache.resolve(shape.id() + "-" + Generator.version(cache));
    this.usualCsv =
        shape.input().isCsv() && shape.input() != Input.CSV
            ? Optional.of(new Dataset(cache, shape.from(Input.CSV)))
            : Optional.empty();
  }

  public Generator generator(Job job) throws IOException {
    return new Generator(shape, job, folder);
  }

  /** The table's data columns once the job is done. The first is the key, {@code id}. */
  public List<Column> columns(Job job) throws IOException {
    if (!columns.containsKey(job)) {
      try (Generator generator = generator(job)) {
        columns.put(job, generator.columns());
      }
    }
    return requireNonNull(columns.get(job));
  }

  /** A folder that holds only the input of one step. */
  public Path files(Job job, int step) throws IOException {
    return kept(
        job.id() + "-" + step,
        partial -> {
          if (usualCsv.isPresent()) {
            CsvForms.write(shape.input(), usualCsv.get().files(job, step), partial);
          } else {
            try (Generator generator = generator(job)) {
              generator.write(step, partial);
            }
          }
        });
  }

  /** A folder that holds the reload, with its rows in a random order. */
  public Path shuffledReload() throws IOException {
    return kept(
        "shuffled",
        partial -> {
          try (Generator generator = generator(Job.RELOAD)) {
            generator.define(Scripts.statements("shuffled", Map.of()));
            generator.write(0, partial);
          }
        });
  }

  /** A folder of generated files, which are written if they are not there yet. */
  Path kept(String name, Writer writer) throws IOException {
    Path complete = folder.resolve(name);
    if (!Files.exists(complete)) {
      // An interrupted run must not leave something that passes for the whole.
      Path partial = Folders.empty(folder.resolve("partial"));
      writer.write(partial);
      Files.move(partial, complete);
    }
    return complete;
  }

  /**
   * Puts a step's files into the table's folder below {@code raw}, over any of the same name. A
   * hard link would count as a change to the file, which Varve would then read again.
   */
  public void deliver(Job job, int step, Path raw) throws IOException {
    deliver(files(job, step), raw);
  }

  /** The same for any folder of generated files. */
  public static void deliver(Path files, Path raw) throws IOException {
    Path table = Files.createDirectories(raw.resolve(TABLE));
    for (Path file : Folders.files(files)) {
      Path link = table.resolve(file.getFileName());
      Files.deleteIfExists(link);
      Files.createSymbolicLink(link, file);
    }
  }

  /** The table's fingerprint after a job, or the answer to its query. */
  public String expected(Job job, Output output) throws IOException {
    if (usualCsv.isPresent()) {
      return usualCsv.get().expected(job, output);
    }
    if (job == Job.EXPLAIN) {
      // What became of the key's two changes.
      return "opened\nopened";
    }
    Path file = folder.resolve(job.id() + "-" + output.id());
    if (!Files.exists(file)) {
      try (Generator generator = generator(job)) {
        String expected = generator.expected(output, files(Job.LOAD, 0));
        Files.move(Files.writeString(folder.resolve("partial.txt"), expected), file);
      }
    }
    return Files.readString(file);
  }
}
