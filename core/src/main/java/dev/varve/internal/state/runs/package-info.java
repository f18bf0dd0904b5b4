/** The record of what each run did, and how recent a table's input is. */
@NullMarked
package dev.varve.internal.state.runs;

import org.jspecify.annotations.NullMarked;
