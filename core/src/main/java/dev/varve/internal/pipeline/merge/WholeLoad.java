package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A changelog that holds one load and nothing else, with no key twice. Its files already have the
 * rows of mirror and history.
 *
 * @param columns the changelog's for each of the source's that has values, by name
 */
record WholeLoad(List<DataFile> files, Map<String, StoredField> columns, long time) {

  /** Takes the number of the load's rows. */
  static Optional<WholeLoad> of(TableLog log, Load load, long rows) {
    List<DataFile> files = log.changelog().filesOf(LedgerEntry.ids(load.parts()));
    if (log.settings().rowTime() != null
        || !log.settings().layout(Output.CHANGELOG).partitioning().isEmpty()
        || DataFile.rows(files) != rows
        || files.stream().anyMatch(file -> !file.deletes().isEmpty())) {
      return Optional.empty();
    }
    Map<String, StoredField> columns = new LinkedHashMap<>();
    for (Column column : log.schema().columns()) {
      for (Field slot : column.slots()) {
        if (column.slots().size() > 1 || !slot.type().equals(column.type())) {
          return Optional.empty();
        }
        columns.put(column.name(), log.changelog().stored(slot));
      }
    }
    return Optional.of(new WholeLoad(files, columns, load.time()));
  }
}
