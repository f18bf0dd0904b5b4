package dev.varve.benchmark.sizes;

import static dev.varve.benchmark.sizes.Source.time;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.varve.benchmark.data.Dataset;
import java.io.IOException;
import java.io.Writer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Writes the cases whose input is Debezium's events, as JSON lines without schemas. */
final class EventCases {
  private static final String FILE = "events.jsonl";
  private static final String KEYED_BY_ID = "defaults: {key: id}\n";
  private static final int NAMES = 100;
  private static final int ROWS_PER_TRUNCATE = 100;

  private EventCases() {}

  /** Each message inserts a row with the text. */
  static Written texts(Source source, int messages, LongText text) throws IOException {
    Expected expected = new Expected();
    source.configure(KEYED_BY_ID);
    try (Writer out = source.file(FILE)) {
      for (int n = 0; n < messages; n++) {
        out.write(postgres("c", n, row(n, text.value(n))));
        expected.upsert(n, time(n), text.summary(n));
      }
    }
    return new Written(expected, "id, " + text.summaryOf("body"));
  }

  /** No key comes twice, and some rows follow the last truncate. */
  static Written truncates(Source source, int truncates) throws IOException {
    Expected expected = new Expected();
    source.configure(KEYED_BY_ID);
    try (Writer out = source.file(FILE)) {
      for (int n = 0; n < truncates * ROWS_PER_TRUNCATE; n++) {
        if (n % ROWS_PER_TRUNCATE == ROWS_PER_TRUNCATE / 2) {
          out.write(postgres("t", 2L * n - 1, "null"));
          expected.truncate(time(2L * n - 1));
        }
        out.write(postgres("c", 2L * n, row(n, "row " + n)));
        expected.upsert(n, time(2L * n), "row " + n);
      }
    }
    return new Written(expected, "id, body");
  }

  /** Each document begins with the array [0], and its nth push adds n. */
  static Written pushes(Source source, int documents, int pushes) throws IOException {
    Expected expected = new Expected();
    source.configure("");
    try (Writer out = source.file(FILE)) {
      for (long n = 0; n <= pushes; n++) {
        for (int id = 0; id < documents; id++) {
          long change = n * documents + id;
          out.write(
              n == 0
                  ? mongoInsert(id, change, "\"items\":[0]")
                  : mongoUpdate(id, change, "{\"items.%d\":%d}".formatted(n, n)));
          expected.upsert(id, time(change), (n + 1) + ":" + n * (n + 1) / 2 + ":" + n);
        }
      }
    }
    return new Written(expected, "_id, concat_ws(':', len(items), list_sum(items), items[-1])");
  }

  /** Every document has every name. */
  static Written nestedNames(Source source, int documents) throws IOException {
    Expected expected = new Expected();
    source.configure("");
    try (Writer out = source.file(FILE)) {
      for (int n = 0; n < documents; n++) {
        int id = n;
        String fields = members("f", f -> "{" + members("m", m -> "" + (id + f * m)) + "}");
        out.write(mongoInsert(id, n, fields));
        expected.upsert(id, time(n), fields.replaceAll("\"f\\d+\"|\\W", ""));
      }
    }
    String columns = IntStream.range(0, NAMES).mapToObj(f -> "f" + f).collect(joining(", "));
    return new Written(
        expected, "_id, regexp_replace(concat_ws('', %s), '\\W', '', 'g')".formatted(columns));
  }

  private static String members(String prefix, IntFunction<String> value) {
    return IntStream.range(0, NAMES)
        .mapToObj(i -> "\"" + prefix + i + "\":" + value.apply(i))
        .collect(joining(","));
  }

  private static String row(int id, String body) {
    return "{\"id\":" + id + ",\"body\":\"" + body + "\"}";
  }

  private static String postgres(String op, long change, String after) {
    return """
    {"before":null,"after":%s,"source":{"connector":"postgresql","name":"shop","ts_ms":%d,\
    "snapshot":"false","db":"shop","schema":"main","table":"%s","lsn":%d},"op":"%s","ts_ms":%d}
    """
        .formatted(after, time(change), Dataset.TABLE, 1000 + change, op, time(change));
  }

  private static String mongoInsert(int id, long change, String fields) {
    return mongo("c", id, change, "\"after\":" + quoted("{\"_id\":" + id + "," + fields + "}"));
  }

  private static String mongoUpdate(int id, long change, String fields) {
    return mongo(
        "u",
        id,
        change,
        "\"after\":null,\"updateDescription\":{\"updatedFields\":" + quoted(fields) + "}");
  }

  private static String mongo(String op, int id, long change, String body) {
    return """
    {"id":"%d"}\t{%s,"source":{"connector":"mongodb","name":"shop","ts_ms":%d,\
    "snapshot":"false","db":"main","collection":"%s","ord":1},"op":"%s","ts_ms":%d}
    """
        .formatted(id, body, time(change), Dataset.TABLE, op, time(change));
  }

  private static String quoted(String json) {
    return TextNode.valueOf(json).toString();
  }
}
