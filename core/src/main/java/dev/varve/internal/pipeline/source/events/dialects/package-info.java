/**
 * The forms in which capture tools write their messages, one class for each, and the decoder that
 * chooses among them.
 */
@NullMarked
package dev.varve.internal.pipeline.source.events.dialects;

import org.jspecify.annotations.NullMarked;
