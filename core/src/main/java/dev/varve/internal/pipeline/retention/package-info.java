/** Applying keep_history: removing the versions that ended before the horizon. */
@NullMarked
package dev.varve.internal.pipeline.retention;

import org.jspecify.annotations.NullMarked;
