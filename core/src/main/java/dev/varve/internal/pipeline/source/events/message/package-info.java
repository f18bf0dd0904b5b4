/** A message with its key and value, whether it came as JSON or as Avro. */
@NullMarked
package dev.varve.internal.pipeline.source.events.message;

import org.jspecify.annotations.NullMarked;
