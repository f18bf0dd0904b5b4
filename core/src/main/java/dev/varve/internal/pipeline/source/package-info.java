/** The one shape in which every source hands over new input. */
@NullMarked
package dev.varve.internal.pipeline.source;

import org.jspecify.annotations.NullMarked;
