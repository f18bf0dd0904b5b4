/** An event, and the reading of its rows by a table's settings. */
@NullMarked
package dev.varve.internal.pipeline.source.events.rows;

import org.jspecify.annotations.NullMarked;
