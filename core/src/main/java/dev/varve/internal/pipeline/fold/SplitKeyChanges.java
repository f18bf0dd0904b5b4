package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Debezium sends a key change as a delete and an insert at one log position. An insert that leaves
 * values unavailable needs the old key, but the delete may lie in another partition or file.
 */
public final class SplitKeyChanges {
  private static final SqlTemplate PAIRED =
      SqlTemplate.load(SplitKeyChanges.class, "split_key_changes.sql");

  private static final List<AddedColumn> POSITION =
      List.of(AddedColumn.OP, AddedColumn.CHANGED_AT, AddedColumn.SERVER, AddedColumn.SEQUENCE);

  private SplitKeyChanges() {}

  /** The same changelog rows, in which each such insert has the old key as its before-image. */
  public static Relation paired(TableLog log, List<LedgerEntry> inputs, Relation rows) {
    List<LedgerEntry> unpaired =
        inputs.stream()
            .filter(entry -> entry.contents().has(InputStats.Trait.UNPAIRED_INSERTS))
            .toList();
    Key key = log.key();
    if (unpaired.isEmpty() || key.aliases().isEmpty()) {
      return rows;
    }
    List<Sql> names = key.columns().stream().map(column -> literal(column.name())).toList();
    List<Sql> texts =
        IntStream.range(0, names.size())
            .mapToObj(i -> Conversion.toText(key.aliases().get(i), key.columns().get(i).type()))
            .toList();
    return Relation.ofQuery(
        PAIRED
            .with("rows", rows)
            .with(
                "near",
                log.changelog().rows(InputIds.of(log.near(unpaired)), key.aliases(), POSITION))
            .with("oldKey", Sql.of("map([%s], [%s])", Sql.list(names), Sql.list(texts)))
            .with("key", key)
            .with("unpaired", InputIds.of(unpaired).contains(AddedColumn.INPUT.alias()))
            .with("isUnpaired", Changelog.isUnpairedInsert())
            .with("apart", TableLog.HALVES_APART),
        rows.columns());
  }
}
