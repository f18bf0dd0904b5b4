package dev.varve.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/**
 * A table's settings and CSV files, drawn from a seed: mostly as machines write them, but not all.
 */
final class RandomCsv {
  private static final List<String> ODD_VALUES =
      List.of(
          "n/a",
          "007",
          "-0",
          "+3.238e+01",
          "1.23456789",
          "2147483648",
          "9223372036854775808",
          "TRUE",
          "1.234,50",
          "1,234",
          "31/01/2024",
          "01/02/2024",
          "2023-02-29",
          "2024-03-01",
          "2024-03-01T10:00:00Z",
          "2024-03-01 10:00:00.1234567",
          "__debezium_unavailable_value",
          "",
          " ",
          "NULL",
          "say \"hi\"",
          "two\nlines");

  /** {@code oddOneIn} is 0 for a column that is plain throughout. */
  private record Column(String name, String type, Supplier<String> plain, int oddOneIn) {}

  private final Random random;
  private final boolean damaged;
  private final boolean declared;
  private final boolean header;
  private final char delimiter;
  private final List<Column> columns = new ArrayList<>();
  private int seconds;

  RandomCsv(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    damaged = seed % 2 == 1;
    declared = seed % 4 < 2;
    header = !declared || random.nextBoolean();
    delimiter = pick(List.of(',', ',', '\t', ';'));
    for (int i = 0; i < 7; i++) {
      columns.add(column("v" + i));
    }
  }

  /** The table's settings, as a YAML map. */
  String settings() {
    List<String> settings = new ArrayList<>(List.of("key: id", "time: ts", "duplicates: latest"));
    if (declared) {
      settings.add(
          columns.stream()
              .map(column -> "%s: '%s'".formatted(column.name, column.type))
              .collect(joining(", ", "columns: {ts: timestamp, id: long, ", "}")));
    }
    Stream.of(
            "null_value: 'NULL'",
            "time_zone: Europe/Berlin",
            "on_type_conflict: split",
            "unavailable_value: '7'",
            "time_format: '%Y-%d-%m'",
            "decimal_separator: ','")
        .filter(setting -> random.nextInt(5) == 0)
        .forEach(settings::add);
    return "{" + String.join(", ", settings) + "}";
  }

  /** Rows with the keys from one on. */
  byte[] file(boolean load, int firstKey, int rows) throws IOException {
    String end = pick(List.of("\n", "\r\n"));
    boolean quoteAll = random.nextInt(6) == 0;
    String names =
        Stream.concat(
                Stream.of("Op", "ts", "id").skip(load ? 1 : 0), columns.stream().map(Column::name))
            .collect(joining("" + delimiter));
    StringBuilder text = new StringBuilder(pick(List.of("", "", "\uFEFF")));
    text.append(header && damaged && random.nextInt(4) == 0 ? "Items" + end + end : "");
    text.append(header ? names + end : "");
    for (int i = 0; i < rows; i++) {
      List<String> fields = fields(load, firstKey + i);
      int damage = damaged ? random.nextInt(rows) : -1;
      switch (damage) {
        case 0 -> fields.remove(fields.size() - 1);
        case 1 -> fields.add("more");
        case 2 -> fields.set(load ? 1 : 2, null);
        case 3 -> fields.set(0, "soon");
        case 4 -> text.append(end).append(("" + delimiter).repeat(3)).append(end);
        case 5 -> text.append(header ? names + end : "");
        default -> {}
      }
      text.append(
          fields.stream().map(field -> quoted(field, quoteAll)).collect(joining("" + delimiter)));
      text.append(damage == 6 ? "\r" : end);
    }
    text.append(damaged && random.nextInt(8) == 0 ? "\"cut short" : "");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = random.nextInt(4) == 0 ? new GZIPOutputStream(bytes) : bytes) {
      out.write(text.toString().getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  private List<String> fields(boolean load, int key) {
    List<String> fields =
        new ArrayList<>(load ? List.of() : List.of(pick(List.of("I", "U", "U", "D"))));
    seconds += load ? 0 : 1;
    fields.add(String.format(Locale.ROOT, "2024-03-%02d %s.000000", load ? 1 : 2, clock(seconds)));
    fields.add("" + key);
    for (Column column : columns) {
      boolean odd = column.oddOneIn > 0 && random.nextInt(column.oddOneIn) == 0;
      fields.add(odd ? pick(ODD_VALUES) : random.nextInt(8) == 0 ? null : column.plain.get());
    }
    return fields;
  }

  private Column column(String name) {
    int odd = damaged ? pick(List.of(0, 0, 3, 100, 1000)) : 0;
    return pick(
        List.of(
            new Column(name, "int", () -> "" + (random.nextInt(2000) - 500), odd),
            new Column(name, "long", () -> "" + (random.nextLong() >> random.nextInt(64)), odd),
            new Column(
                name,
                "decimal(9,2)",
                () -> random.nextInt(500) + "." + (10 + random.nextInt(90)),
                odd),
            new Column(
                name,
                "decimal(20,3)",
                () ->
                    random.nextInt(500)
                        + "."
                        + random.nextInt(random.nextInt(600) == 0 ? 1000 : 100),
                odd),
            new Column(name, "double", () -> "" + random.nextInt(100_000) / 1000.0, odd),
            new Column(name, "float", () -> "" + random.nextInt(100), odd),
            new Column(name, "boolean", () -> "" + random.nextBoolean(), odd),
            new Column(name, "date", this::date, odd),
            new Column(
                name,
                "timestamp",
                () ->
                    date()
                        + " "
                        + clock(random.nextInt(86_400))
                        + pick(List.of("", ".5", ".120000")),
                odd),
            new Column(
                name,
                "timestamptz",
                () -> date() + "T" + clock(random.nextInt(86_400)) + pick(List.of("Z", "+02")),
                odd),
            new Column(name, "timestamptz", () -> date() + " 02:30:00", odd),
            new Column(
                name, "string", () -> pick(List.of("bolt", "12 Elm Road", "é中", "a;b,c", "")), odd),
            new Column(name, "string", () -> "" + random.nextInt(99), odd),
            new Column(name, "long", () -> random.nextInt(300) == 0 ? "5" : null, odd)));
  }

  private String date() {
    return String.format(
        Locale.ROOT, "2024-%02d-%02d", 1 + random.nextInt(12), 1 + random.nextInt(28));
  }

  private static String clock(int second) {
    return String.format(
        Locale.ROOT, "%02d:%02d:%02d", second / 3600, second / 60 % 60, second % 60);
  }

  private String quoted(String field, boolean always) {
    if (field == null) {
      return "";
    }
    boolean needs =
        field.isEmpty() || field.chars().anyMatch(c -> c == delimiter || c == '"' || c == '\n');
    return always || needs ? '"' + field.replace("\"", "\"\"") + '"' : field;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
