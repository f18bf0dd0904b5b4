package dev.varve.internal.pipeline.source;

import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;

/**
 * What a table takes over from others, besides their rows.
 *
 * @param entries theirs, under the ids that their inputs now get
 * @param events whether some of them had events
 * @param origins the table's from now on
 */
public record Inherited(List<LedgerEntry> entries, boolean events, KnownOrigins origins) {}
