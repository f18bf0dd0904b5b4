/** Decides when tables are compacted and tidied, in any format. Never changes their rows. */
@NullMarked
package dev.varve.internal.pipeline.upkeep;

import org.jspecify.annotations.NullMarked;
