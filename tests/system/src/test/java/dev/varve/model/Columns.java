package dev.varve.model;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The table's columns, each with the narrowest type that holds all its values so far. */
final class Columns {
  private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?");
  private static final Pattern TIMESTAMP = Pattern.compile("[0-9-]{10} [0-9:.]{8,15}");

  private final List<String> keyColumns;
  private final Map<String, Function<String, Object>> parsers = new TreeMap<>();

  Columns(List<String> keyColumns, List<InputFile> files) {
    this.keyColumns = keyColumns;
    Map<String, List<String>> written = new HashMap<>();
    for (InputFile file : files) {
      keyColumns.forEach(column -> written.putIfAbsent(column, new ArrayList<>()));
      file.columns().forEach(column -> written.putIfAbsent(column, new ArrayList<>()));
      for (InputRow row : file.acceptedRows()) {
        // A delete needs only its key, so what else it holds decides no type.
        Map<String, String> values = row.operation() == Operation.DELETE ? Map.of() : row.values();
        withKey(row.key(), values).forEach((column, text) -> written.get(column).add(text));
        withKey(row.oldKey(), Map.of()).forEach((column, text) -> written.get(column).add(text));
      }
    }
    written.forEach((column, texts) -> parsers.put(column, narrowestParser(texts)));
  }

  /** Every column's typed value, NULLs included. */
  Map<String, @Nullable Object> typed(Key key, Map<String, String> values) {
    Map<String, String> texts = withKey(key, values);
    Map<String, @Nullable Object> row = new TreeMap<>();
    parsers.forEach(
        (column, parser) ->
            row.put(column, texts.containsKey(column) ? parser.apply(texts.get(column)) : null));
    return row;
  }

  private Map<String, String> withKey(Key key, Map<String, String> values) {
    Map<String, String> all = new HashMap<>(values);
    for (int i = 0; i < keyColumns.size(); i++) {
      if (key.parts().get(i) != null) {
        all.put(keyColumns.get(i), key.parts().get(i));
      }
    }
    return all;
  }

  private static Function<String, Object> narrowestParser(List<String> written) {
    List<String> texts = written.stream().filter(t -> !t.equals(InputRow.UNAVAILABLE)).toList();
    if (texts.stream().allMatch(NUMBER.asMatchPredicate())) {
      int scale = texts.stream().mapToInt(text -> new BigDecimal(text).scale()).max().orElse(0);
      return scale == 0 ? Long::valueOf : text -> new BigDecimal(text).setScale(scale);
    }
    if (texts.stream().allMatch(TIMESTAMP.asMatchPredicate())) {
      return text -> LocalDateTime.parse(text.replace(' ', 'T'));
    }
    return text -> text;
  }
}
