package dev.varve.internal.pipeline.source;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a batch needs in order to log all of a table's input again, besides the rows that count.
 *
 * @param entries all that the table has taken. Those that count are among the batch's inputs
 * @param settings those by which it was read
 * @param fields of each entry, by id
 * @param retractedRows changelog rows without the source's columns, whose values are all in {@code
 *     _as_written}; null if there are none
 * @param retractedRejects as the table of rejects has them; null if there are none
 * @param leastTypes columns that keep their types, as the values that needed those may have expired
 */
public record Replayed(
    List<LedgerEntry> entries,
    TableSettings settings,
    Map<Long, InputFields> fields,
    @Nullable Rows retractedRows,
    @Nullable Rows retractedRejects,
    Schema leastTypes) {}
