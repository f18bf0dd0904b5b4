/** The data's way from a source to the tables. */
@NullMarked
package dev.varve.internal.pipeline;

import org.jspecify.annotations.NullMarked;
