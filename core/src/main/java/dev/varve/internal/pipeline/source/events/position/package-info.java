/** When and where in its source's log a change happened. */
@NullMarked
package dev.varve.internal.pipeline.source.events.position;

import org.jspecify.annotations.NullMarked;
