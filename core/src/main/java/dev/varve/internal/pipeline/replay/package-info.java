/** Gives a changelog's rows and rejects back as input, so that they can be logged again. */
@NullMarked
package dev.varve.internal.pipeline.replay;

import org.jspecify.annotations.NullMarked;
