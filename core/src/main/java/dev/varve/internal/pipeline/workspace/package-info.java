/** An open lake, and its tables as a command finds them. */
@NullMarked
package dev.varve.internal.pipeline.workspace;

import org.jspecify.annotations.NullMarked;
