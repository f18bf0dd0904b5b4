package dev.varve.model;

import dev.varve.testing.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What mirror and history must hold once some files have been taken, in whatever order. */
final class Model {
  private final Map<Key, List<State>> states;
  private final Columns columns;
  private final History history;

  Model(List<String> keyColumns, HistoryRules rules, List<InputFile> files) {
    this(keyColumns, rules, files, ErasedValue.NONE);
  }

  Model(List<String> keyColumns, HistoryRules rules, List<InputFile> files, ErasedValue erased) {
    states = Timeline.replay(files, erased);
    columns = new Columns(keyColumns, files);
    history = new History(rules, columns);
  }

  Map<Key, Row> mirror() {
    Map<Key, Row> rows = new LinkedHashMap<>();
    states.forEach(
        (key, life) -> {
          State last = life.get(life.size() - 1);
          if (last.isLive()) {
            rows.put(key, new Row(columns.typed(key, last.values())));
          }
        });
    return rows;
  }

  List<Row> history() {
    return history(Instant.MIN);
  }

  /** What is left of it once retention has applied a horizon. */
  List<Row> history(Instant horizon) {
    List<Row> rows = new ArrayList<>();
    states.forEach((key, life) -> rows.addAll(history.rowsOf(key, life, horizon)));
    return rows;
  }
}
