package dev.varve.benchmark.estate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Writes one table's CSV files as DMS lays them out, and keeps count of what its tables must hold.
 */
final class SmallTable {
  /** The number of a table that has 19 columns. */
  static final int OF_MEDIAN_WIDTH = 14;

  private static final LocalDateTime START = LocalDateTime.of(2024, 1, 1, 0, 0);
  private static final DateTimeFormatter IN_ROW =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");
  private static final DateTimeFormatter IN_NAME =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmssSSS");

  private final String name;
  private final Path folder;
  private final int otherColumns;
  private final String header;
  private final Random random;
  private final Map<Integer, Long> revisions = new HashMap<>();
  private LocalDateTime now = START;
  private int keys;
  private long logged;
  private long versions;

  /** Tables have from 5 to 33 columns, and no two have the same ones. */
  SmallTable(Path raw, int number) {
    this.name = "app" + number % 8 + ".t" + number;
    this.folder = raw.resolve(name.replace('.', '/'));
    this.otherColumns = 3 + number % 29;
    this.header =
        IntStream.range(0, otherColumns)
            .mapToObj(column -> "t" + number + "_c" + column)
            .collect(joining(",", "Op,ts,id,revision,", "\n"));
    this.random = new Random(number);
  }

  void writeLoad(int rows) throws IOException {
    StringBuilder text = new StringBuilder(header);
    for (keys = 0; keys < rows; keys++) {
      addRow(text, 'I', keys);
    }
    write("LOAD00000001.csv", text);
  }

  /** Of ten changes, one is an insert and one a delete. Files are a minute apart. */
  void writeChanges(int rows) throws IOException {
    StringBuilder text = new StringBuilder(header);
    now = now.withSecond(0).withNano(0).plusMinutes(now.equals(START) ? 60 : 1);
    for (int row = 0; row < rows; row++) {
      now = now.plus(Duration.ofMillis(1));
      int kind = random.nextInt(10);
      addRow(
          text, kind == 0 ? 'I' : kind == 1 ? 'D' : 'U', kind == 0 ? keys++ : random.nextInt(keys));
    }
    write(
        now.toLocalDate().toString().replace('-', '/') + "/" + IN_NAME.format(now) + ".csv", text);
  }

  /** Gives one line of CSV, which must equal {@link #summary}. */
  String summaryQuery() {
    return "SELECT '%1$s', count(*), sum(id * revision), (SELECT count(*) FROM %1$s__history), (SELECT count(*) FROM %1$s__changes) FROM %1$s"
        .formatted(name);
  }

  String summary() {
    long sum = revisions.entrySet().stream().mapToLong(row -> row.getKey() * row.getValue()).sum();
    return "%s,%d,%d,%d,%d".formatted(name, revisions.size(), sum, versions, logged);
  }

  private void addRow(StringBuilder text, char op, int id) {
    logged++;
    if (op == 'D') {
      revisions.remove(id);
    } else {
      revisions.put(id, ++versions);
    }
    text.append(op)
        .append(',')
        .append(IN_ROW.format(now))
        .append(',')
        .append(id)
        .append(',')
        .append(versions);
    for (int column = 0; column < otherColumns; column++) {
      text.append(',').append(value(column));
    }
    text.append('\n');
  }

  private String value(int column) {
    int number = random.nextInt(100_000);
    return switch (column % 5) {
      case 0 -> "name " + number;
      case 1 -> String.valueOf(number);
      case 2 -> number / 100 + "." + (10 + number % 90);
      case 3 -> IN_ROW.format(START.minusMinutes(number));
      default -> number % 4 == 0 ? "" : "code-" + number % 7;
    };
  }

  private void write(String path, CharSequence text) throws IOException {
    Path file = folder.resolve(path);
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.writeString(file, text);
  }
}
