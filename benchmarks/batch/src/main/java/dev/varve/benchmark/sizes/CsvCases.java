package dev.varve.benchmark.sizes;

import static dev.varve.benchmark.sizes.Source.stamp;
import static dev.varve.benchmark.sizes.Source.time;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.Writer;
import java.util.stream.IntStream;

/** Writes the cases whose input is CSV. */
final class CsvCases {
  private static final String SETTINGS = "defaults: {key: id, time: ts}\n";
  private static final String UNAVAILABLE = "__debezium_unavailable_value";
  private static final int COLUMNS = 1990;
  private static final int ROWS_PER_BATCH = 1000;

  private CsvCases() {}

  static Written sharedValue(Source source, int updates) throws IOException {
    LongText text = LongText.letters(50);
    Expected expected = new Expected();
    source.configure(SETTINGS);
    try (Writer out = source.file("changes.csv")) {
      out.write("Op,ts,id,n,body\n");
      for (int n = 0; n <= updates; n++) {
        line(out, n == 0 ? "I" : "U", stamp(n), 1, n, n == 0 ? text.value(0) : UNAVAILABLE);
        expected.upsert(1, time(n), n + text.summary(0));
      }
    }
    return new Written(expected, "id, n || " + text.summaryOf("body"));
  }

  /** Every cell has another value. The rows go round the keys. */
  static Written cells(Source source, int rows, int kilobytes, int keys) throws IOException {
    LongText text = LongText.letters(kilobytes);
    Expected expected = new Expected();
    source.configure(SETTINGS);
    try (Writer out = source.file("changes.csv.gz")) {
      out.write("Op,ts,id,body\n");
      for (int n = 0; n < rows; n++) {
        line(out, n < keys ? "I" : "U", stamp(n), n % keys, text.value(n));
        expected.upsert(n % keys, time(n), text.summary(n));
      }
    }
    return new Written(expected, "id, " + text.summaryOf("body"));
  }

  /** The last tenth of the rows update earlier ones. */
  static Written columns(Source source, int rows) throws IOException {
    String names = IntStream.range(1, COLUMNS).mapToObj(c -> "c" + c).collect(joining(","));
    int keys = rows - rows / 10;
    Expected expected = new Expected();
    source.configure(SETTINGS);
    try (Writer out = source.file("changes.csv")) {
      line(out, "Op,ts,id", names);
      for (int n = 0; n < rows; n++) {
        int row = n;
        String values =
            IntStream.range(1, COLUMNS)
                .mapToObj(c -> (c % 2 == 0 ? "v" : "") + (row + 31 * c) % 10_007)
                .collect(joining(","));
        line(out, n < keys ? "I" : "U", stamp(n), n % keys, values);
        expected.upsert(n % keys, time(n), values);
      }
    }
    return new Written(expected, "id, concat_ws(',', %s)".formatted(names));
  }

  static Written keyChain(Source source, int links) throws IOException {
    LongText text = LongText.letters(2);
    Expected expected = new Expected();
    source.configure(SETTINGS);
    try (Writer out = source.file("changes.csv")) {
      out.write("Op,ts,id,body,BI_id\n");
      line(out, "I", stamp(0), 0, text.value(0), "");
      expected.upsert(0, time(0), text.summary(0));
      for (int n = 1; n <= links; n++) {
        line(out, "U", stamp(n), n, UNAVAILABLE, n - 1);
        expected.changeKey(n - 1, n, time(n), text.summary(0));
      }
    }
    return new Written(expected, "id, " + text.summaryOf("body"));
  }

  /**
   * Each batch inserts keys of its own. The late change precedes a key's insert in the middle one.
   */
  static Written lateKey(Source source, int batches) throws IOException {
    int lateKey = batches / 2 * ROWS_PER_BATCH + 1;
    Expected expected = new Expected();
    expected.upsert(lateKey, time(lateKey - 1), "late");
    source.configure(SETTINGS + "tuning: {batch_files: 1}\n");
    for (int batch = 0; batch < batches; batch++) {
      try (Writer out = source.file("batch-%06d.csv".formatted(batch))) {
        out.write("Op,ts,id,body\n");
        for (int n = batch * ROWS_PER_BATCH; n < (batch + 1) * ROWS_PER_BATCH; n++) {
          line(out, "I", stamp(n), n, "row " + n);
          expected.upsert(n, time(n), "row " + n);
        }
      }
    }
    source.take();
    try (Writer out = source.file("late.csv")) {
      out.write("Op,ts,id,body\n");
      line(out, "U", stamp(lateKey - 1), lateKey, "late");
    }
    return new Written(expected, "id, body");
  }

  private static void line(Writer out, Object... fields) throws IOException {
    for (int i = 0; i < fields.length; i++) {
      out.write(fields[i].toString());
      out.write(i == fields.length - 1 ? '\n' : ',');
    }
  }
}
