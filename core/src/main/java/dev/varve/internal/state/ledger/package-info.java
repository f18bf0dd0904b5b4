/** The lake's record of which input each table has taken, and of the rows that it refused. */
@NullMarked
package dev.varve.internal.state.ledger;

import org.jspecify.annotations.NullMarked;
