package dev.varve.internal.pipeline.source;

import dev.varve.internal.state.changelog.EarlierPrivacy;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table takes over from others, besides their rows.
 *
 * @param entries theirs, under the ids that their inputs now get
 * @param events whether some of them had events
 * @param origins the table's from now on
 * @param horizon the same; null unless retention has removed rows from some of them
 * @param earlierPrivacy what their stricter settings have done to those inputs
 */
public record Inherited(
    List<LedgerEntry> entries,
    boolean events,
    KnownOrigins origins,
    @Nullable Horizon horizon,
    List<EarlierPrivacy> earlierPrivacy) {}
