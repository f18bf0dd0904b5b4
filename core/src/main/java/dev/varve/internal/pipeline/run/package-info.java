/**
 * A run: rounds of input, taken to the tables in waves, each wave's commits in the order that makes
 * a crash harmless.
 */
@NullMarked
package dev.varve.internal.pipeline.run;

import org.jspecify.annotations.NullMarked;
