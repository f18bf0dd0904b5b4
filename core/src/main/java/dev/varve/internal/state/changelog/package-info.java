/**
 * A source table's changelog and ledger entries: the truth from which its other tables are derived.
 */
@NullMarked
package dev.varve.internal.state.changelog;

import org.jspecify.annotations.NullMarked;
