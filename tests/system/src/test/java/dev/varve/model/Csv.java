package dev.varve.model;

import static java.time.ZoneOffset.UTC;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes an input file as DMS would, with a header. */
record Csv(TableSetup setup, InputFile file) {
  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSSSSS").withZone(UTC);

  private record Field(String name, Function<InputRow, @Nullable String> value) {}

  static String timestamp(Instant time) {
    return TIMESTAMP.format(time);
  }

  /** Lines count from one, and the header is the first. */
  static int lineOf(int rowIndex) {
    return rowIndex + 2;
  }

  String text() {
    List<Field> fields = fields();
    StringBuilder text = new StringBuilder(fields.stream().map(Field::name).collect(joining(",")));
    for (InputRow row : file.rows()) {
      text.append('\n');
      text.append(
          fields.stream().map(field -> quoted(field.value().apply(row))).collect(joining(",")));
    }
    return text.append('\n').toString();
  }

  private List<Field> fields() {
    List<Field> fields = new ArrayList<>();
    if (!file.isLoadPart()) {
      fields.add(new Field("Op", row -> row.operation().name().substring(0, 1)));
    }
    if (setup.hasTime()) {
      fields.add(new Field(TableSetup.TIME, Csv::time));
    }
    fields.addAll(keyFields("", InputRow::key));
    for (String column : file.columns()) {
      fields.add(new Field(column, row -> row.values().get(column)));
    }
    if (setup.hasSequence()) {
      fields.add(new Field(TableSetup.SEQUENCE, row -> row.stamp().sequence()));
    }
    if (file.rows().stream().anyMatch(row -> !row.beforeImage().isAllNull())) {
      fields.addAll(keyFields("BI_", InputRow::beforeImage));
    }
    return fields;
  }

  private List<Field> keyFields(String prefix, Function<InputRow, Key> key) {
    return setup.key().stream()
        .map(
            column ->
                new Field(
                    prefix + column,
                    row -> key.apply(row).parts().get(setup.key().indexOf(column))))
        .toList();
  }

  private static @Nullable String time(InputRow row) {
    if (row.stamp().garbled()) {
      return "yesterday";
    }
    return row.stamp().time() == null ? null : timestamp(row.stamp().time());
  }

  private static String quoted(@Nullable String value) {
    if (value == null) {
      return "";
    }
    boolean plain = !value.isEmpty() && !value.contains(",") && !value.contains("\"");
    return plain ? value : '"' + value.replace("\"", "\"\"") + '"';
  }
}
