package dev.varve;

import org.jspecify.annotations.Nullable;

/**
 * A failure that a call has put in its report instead of throwing it.
 *
 * @param table the table that it stopped; null if it stopped a whole round of a watch
 */
public record ReportedFailure(@Nullable String table, VarveException error) {}
