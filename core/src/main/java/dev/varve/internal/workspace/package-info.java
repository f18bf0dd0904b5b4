/** An open lake, and its tables as a command finds them. */
@NullMarked
package dev.varve.internal.workspace;

import org.jspecify.annotations.NullMarked;
