package dev.varve.internal.pipeline.merge;

import dev.varve.KeyCounts;
import dev.varve.internal.exec.Rows;
import org.jspecify.annotations.Nullable;

/**
 * What keys that need no fold do to a table.
 *
 * @param begun rows, with their {@code t}, that are now their keys' live ones
 * @param ended the table's rows that are no longer live, each with the time at which it {@code
 *     ends} and the {@code cause}; null if there are none
 * @param whole null unless the begun rows are just that
 */
record Direct(Rows begun, @Nullable Rows ended, KeyCounts counts, @Nullable WholeLoad whole) {}
