/** Collects a table's events for a batch, finds their types, and makes slices of them. */
@NullMarked
package dev.varve.internal.pipeline.source.events.spool;

import org.jspecify.annotations.NullMarked;
