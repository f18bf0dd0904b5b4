package dev.varve.internal.command.init;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.Operations;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Some rows of one table from one file.
 *
 * @param names of the fields; empty for a file without a header
 * @param rows as text, in which NULL is empty
 * @param key the columns that events name as their key
 */
record Sample(Form form, boolean load, List<String> names, List<Row> rows, List<String> key) {
  enum Form {
    CSV("CSV"),
    HEADERLESS("CSV without a header"),
    PARQUET("Parquet"),
    EVENTS("events");

    private final String words;

    Form(String words) {
      this.words = words;
    }

    String words() {
      return words;
    }
  }

  /** {@code operation} is one of {@link Operations}, or empty if the row names none. */
  record Row(String operation, List<String> fields) {
    String field(int position) {
      return position >= 0 && position < fields.size() ? fields.get(position) : "";
    }
  }

  /** Takes the operation out of the fields, wherever a run would look for it. */
  static Sample of(Form form, boolean load, List<String> names, List<List<String>> rows) {
    int named =
        Stream.of("__op", "op", "operation")
            .mapToInt(name -> Names.indexOf(names, name))
            .filter(position -> position >= 0)
            .findFirst()
            .orElse(-1);
    int candidate = names.isEmpty() ? 0 : named;
    long words =
        rows.stream()
            .map(row -> new Row("", row).field(candidate))
            .filter(word -> load ? Names.same(word, "I") : Operations.of(word).isPresent())
            .count();
    int flag = words * 2 > rows.size() || rows.isEmpty() ? candidate : -1;
    return new Sample(
        form,
        load,
        without(names, flag),
        rows.stream()
            .map(
                row ->
                    new Row(
                        Operations.of(new Row("", row).field(flag)).orElse(""), without(row, flag)))
            .toList(),
        List.of());
  }

  /** These rows under some names, of which narrower rows have only the first. */
  Sample named(List<String> all) {
    return new Sample(form, load, all, rows, key);
  }

  List<String> values(String column) {
    int position = Names.indexOf(names, column);
    return position < 0 ? List.of() : rows.stream().map(row -> row.field(position)).toList();
  }

  static List<String> values(List<Sample> samples, String column) {
    return samples.stream().flatMap(sample -> sample.values(column).stream()).toList();
  }

  private static List<String> without(List<String> fields, int position) {
    return IntStream.range(0, fields.size())
        .filter(i -> i != position)
        .mapToObj(fields::get)
        .toList();
  }
}
