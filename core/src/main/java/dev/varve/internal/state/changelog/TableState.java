package dev.varve.internal.state.changelog;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.From;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Retractions;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What the lake knows of a table before its next batch.
 *
 * @param entries all the input that it has taken, retracted or not
 * @param messageKey the key that its messages named, if the settings named none
 * @param documents whether its rows are MongoDB's documents
 * @param lastOfOthers if the entries are only one shard's, the last input of all; otherwise 0
 */
public record TableState(
    List<LedgerEntry> entries,
    Retractions retractions,
    Schema schema,
    List<String> messageKey,
    boolean documents,
    KnownOrigins origins,
    long lastOfOthers)
    implements Serializable {
  public static final TableState NOTHING =
      new TableState(
          List.of(), Retractions.NONE, Schema.EMPTY, List.of(), false, KnownOrigins.NONE, 0);

  /** The input that has not been retracted. */
  public List<LedgerEntry> counted() {
    return retractions.counted(entries);
  }

  public TableState with(Schema other) {
    return new TableState(
        entries, retractions, other, messageKey, documents, origins, lastOfOthers);
  }

  public TableState with(List<LedgerEntry> others) {
    return new TableState(
        others, retractions, schema, messageKey, documents, origins, lastOfOthers);
  }

  /** As a source sees it that knows nothing of shards, and reads just one. */
  public TableState asShard(String shard) {
    return new TableState(
        entries.stream()
            .filter(entry -> shard.equals(entry.origin().shard()) || entry.origin().wasSkipped())
            .toList(),
        retractions,
        schema,
        messageKey.stream().filter(name -> !name.equals(From.SHARD)).toList(),
        documents,
        KnownOrigins.NONE,
        nextId() - 1);
  }

  /** The id of its next input. */
  public long nextId() {
    return Math.max(lastOfOthers + 1, LedgerEntry.nextId(entries));
  }

  /** Whether some events give a column a type that it cannot take without loss. */
  public boolean isAtOddsWith(List<Field> eventFields) {
    return eventFields.stream()
        .anyMatch(
            field ->
                schema
                    .column(field.name())
                    .filter(column -> Widening.conflict(column.type(), field.type()))
                    .isPresent());
  }

  /** What is known after some events have been decoded. */
  public TableState withFields(List<Field> eventFields) {
    Map<String, Column> columns = new LinkedHashMap<>();
    schema.columns().forEach(column -> columns.put(Names.fold(column.name()), column));
    eventFields.forEach(
        field ->
            columns.merge(
                Names.fold(field.name()),
                new Column(field.name(), field.type(), List.of(), List.of()),
                (old, next) ->
                    new Column(
                        old.name(),
                        Widening.orText(old.type(), next.type()),
                        old.slots(),
                        old.formerNames())));
    return with(new Schema(List.copyOf(columns.values()), schema.renames()));
  }
}
