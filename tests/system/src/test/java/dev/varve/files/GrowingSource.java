package dev.varve.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;

/** Random files of every kind that can grow, each kind for tables of its own. */
final class GrowingSource {
  static final String SETTINGS =
      """
      defaults: {key: id, time: ts, snapshots: whole}
      tables:
        main.bare: {columns: [ts, id, n, note]}
        main.log: {key: [], mode: append}
        main.exported: {loads: 'export_*'}
        shop.a: {time: null}
        shop.b: {time: null}
        shop.c: {time: null}
        txn.a: {columns: [ts, id, note]}
        txn.b: {columns: [ts, id, note]}\
      """;

  /** The folders whose rows name their tables. Each of the others is one table's. */
  private static final Map<String, List<String>> SHARED =
      Map.of("events", List.of("shop.a", "shop.b", "shop.c"), "cdc", List.of("txn.a", "txn.b"));

  private static final List<String> NOTES =
      List.of("plain", "\"two\nlines\"", "\"say \"\"hi\"\"\"", "größe €", "\"\"", "");

  /** A file's bytes, and the lengths at which a cut leaves it readable though few bytes do. */
  record Whole(ByteBuffer contents, List<Integer> boundaries) {
    Whole(byte[] bytes, List<Integer> boundaries) {
      this(ByteBuffer.wrap(bytes), boundaries);
    }

    int length() {
      return contents.capacity();
    }

    byte[] cutAt(int length) {
      byte[] start = new byte[length];
      contents.get(0, start);
      return start;
    }
  }

  private final Random random;
  private final Map<String, Whole> files = new TreeMap<>();
  private int position;

  /** Has the files of so many folders, which are drawn too. */
  GrowingSource(Random random, int folders) throws IOException {
    this.random = random;
    String end = pick(List.of("\n", "\r\n"));
    add(
        "titled/a.csv",
        "Monthly report" + end + "Op,ts,id,price,note" + end + lines(8, end, this::change));
    add("bare/a.csv", lines(8, end, i -> i == 5 ? "U,too,few" : change(i)));
    add(
        "log/a.csv",
        "ts,id,note" + end + lines(8, end, i -> day(i / 3) + "," + id() + "," + pick(NOTES)));
    add(
        "local/a.csv",
        "ts;id;price;due\n"
            + lines(
                8,
                "\n",
                i ->
                    "%s;%s;%s;%s"
                        .formatted(
                            day(i),
                            id(),
                            pick(List.of("1,500", "1,500", "2,50", "7")),
                            pick(List.of("01/02/2024", "03/04/2024", "31/01/2024")))));
    addMembers(
        "packed/a.csv.gz",
        ("Op,ts,id,price,note\n" + lines(8, "\n", this::change)).getBytes(UTF_8));
    add(
        "loaded/2024-03-01/LOAD00000001.csv",
        "ts,id,n\n" + lines(6, "\n", i -> day(0) + "," + (100 + i) + ",1"));
    add(
        "loaded/2024-03-09/LOAD00000001.csv",
        "ts,id,n\n" + lines(3, "\n", i -> day(8) + "," + (100 + i) + ",12"));
    add(
        "loaded/2024-03-09/LOAD00000002.csv",
        "ts,id,n\n" + lines(3, "\n", i -> day(8) + "," + (104 + i) + ",1"));
    for (String name : List.of("20240301/a", "20240309/a", "20240309/b")) {
      add(
          "exported/export_" + name + ".csv",
          "id,n\n" + lines(3, "\n", i -> name.substring(9) + i + "0," + random.nextInt(3)));
    }
    add(
        "rows/a.json",
        joined(
            IntStream.range(0, 6)
                .mapToObj(i -> "{'ts':'%s','id':%s,'note':'größe'}".formatted(day(i), id()))
                .toList()));
    add("events/mixed.jsonl", snapshotAndChanges());
    add(
        "events/spread.json",
        joined(IntStream.range(0, 6).mapToObj(i -> event("c", "u", i, id(), "false")).toList()));
    add(
        "cdc/CDC_TXN-20240301101500000.csv",
        lines(
            6,
            "\n",
            i -> "U,%s,txn,%s,%s,%s".formatted(i % 2 == 0 ? "a" : "b", day(i), id(), pick(NOTES))));
    addAvro("avro/a.avro");
    List<String> all = new ArrayList<>(folders());
    Collections.shuffle(all, random);
    files.keySet().removeIf(path -> all.indexOf(folderOf(path)) >= folders);
  }

  List<String> tables() {
    return folders().stream()
        .flatMap(folder -> SHARED.getOrDefault(folder, List.of("main." + folder)).stream())
        .toList();
  }

  Map<String, Whole> files() {
    return files;
  }

  static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }

  private List<String> folders() {
    return files.keySet().stream().map(GrowingSource::folderOf).distinct().toList();
  }

  private static String folderOf(String path) {
    return path.substring(0, path.indexOf('/'));
  }

  private String change(int i) {
    return "%s,%s,%s,%d.25,%s"
        .formatted(
            pick(List.of("I", "U", "U", "D")), day(i / 2), id(), random.nextInt(100), pick(NOTES));
  }

  /** Keys come on the value's line or on the one before, and a delete has its tombstone. */
  private String snapshotAndChanges() {
    List<String> marks = List.of("first", "true", "true", "last");
    String between = pick(List.of("\t", "\n"));
    StringBuilder text =
        new StringBuilder(
            event("a", "c", 0, "999", "false") + "\n" + event("b", "c", 0, "12", "false") + "\n");
    for (int i = 0; i < marks.size(); i++) {
      text.append(event("a", "r", 1, "1" + i, marks.get(i))).append('\n');
    }
    for (int i = 0; i < 5; i++) {
      String id = "1" + random.nextInt(4);
      String key = "{'id':" + id + "}" + between;
      String op = pick(List.of("u", "d"));
      text.append(key).append(event(pick(List.of("a", "b")), op, 2 + i, id, "false")).append('\n');
      text.append(op.equals("d") ? key + "null\n" : "");
    }
    return text.toString().replace('\'', '"');
  }

  private String event(String table, String op, int day, String id, String snapshot) {
    String row = "{'id':%s,'n':%d}".formatted(id, random.nextInt(100));
    return "{'before':%s,'after':%s,'source':{'connector':'postgresql','name':'db','ts_ms':%d,'snapshot':'%s','schema':'shop','table':'%s','lsn':%d},'op':'%s'}"
        .formatted(
            op.equals("d") ? row : null,
            op.equals("d") ? null : row,
            Instant.parse(day(day) + "T00:00:00Z").toEpochMilli(),
            snapshot,
            table,
            ++position,
            op);
  }

  /** As lines, as an array on one line or on several, or indented. */
  private String joined(List<String> objects) {
    String text =
        switch (random.nextInt(4)) {
          case 0 -> String.join("\n", objects) + "\n";
          case 1 -> "[" + String.join(",", objects) + "]";
          case 2 -> "[\n" + String.join(",\n", objects) + "\n]\n";
          default ->
              objects.stream()
                  .map(one -> one.replace("{", "{\n  ").replace(",", ",\n  ") + "\n")
                  .collect(joining());
        };
    return text.replace('\'', '"');
  }

  private void add(String path, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    files.put(
        path,
        new Whole(
            bytes,
            IntStream.range(1, bytes.length)
                .filter(i -> bytes[i] == '\n' || bytes[i - 1] == '\n' || bytes[i - 1] == '\t')
                .boxed()
                .toList()));
  }

  /** The members of a gzip file end anywhere in its text. */
  private void addMembers(String path, byte[] text) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    List<Integer> ends = new ArrayList<>();
    for (int from = 0; from < text.length; ) {
      int to = Math.min(text.length, from + 1 + random.nextInt(text.length / 2));
      out.write(gzip(Arrays.copyOfRange(text, from, to)));
      ends.add(out.size());
      from = to;
    }
    files.put(path, new Whole(out.toByteArray(), ends));
  }

  private void addAvro(String path) throws IOException {
    Schema schema =
        SchemaBuilder.record("row")
            .fields()
            .requiredString("ts")
            .requiredLong("id")
            .requiredLong("n")
            .endRecord();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    List<Integer> ends = new ArrayList<>();
    try (DataFileWriter<GenericRecord> writer =
        new DataFileWriter<>(new GenericDatumWriter<GenericRecord>(schema))) {
      writer.create(schema, out);
      for (int i = 0; i < 5; i++) {
        ends.add((int) writer.sync());
        writer.append(
            new GenericRecordBuilder(schema)
                .set("ts", day(i))
                .set("id", Long.valueOf(id()))
                .set("n", (long) i)
                .build());
      }
    }
    files.put(path, new Whole(out.toByteArray(), ends));
  }

  private static String lines(int count, String end, IntFunction<String> line) {
    return IntStream.range(0, count).mapToObj(i -> line.apply(i) + end).collect(joining());
  }

  private static String day(int number) {
    return "2024-03-%02d".formatted(number + 1);
  }

  /** Each is the start of the next. */
  private String id() {
    return pick(List.of("1", "12", "123"));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
