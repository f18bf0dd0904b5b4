/** The record of dropped tables. */
@NullMarked
package dev.varve.internal.state.drops;

import org.jspecify.annotations.NullMarked;
