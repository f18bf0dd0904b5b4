/** Dropping a table: removing all that the lake has of it. */
@NullMarked
package dev.varve.internal.pipeline.drop;

import org.jspecify.annotations.NullMarked;
