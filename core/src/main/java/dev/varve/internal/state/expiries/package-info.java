/** What stays of the rows that retention has removed. */
@NullMarked
package dev.varve.internal.state.expiries;

import org.jspecify.annotations.NullMarked;
