/** The values that events hold, and the schemas by which they are read. */
@NullMarked
package dev.varve.internal.pipeline.source.events.values;

import org.jspecify.annotations.NullMarked;
