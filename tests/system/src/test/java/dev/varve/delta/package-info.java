/** What only a Delta lake has. The contract tests hold it to all that the formats share. */
@NullMarked
package dev.varve.delta;

import org.jspecify.annotations.NullMarked;
