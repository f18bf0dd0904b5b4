/** The {@code drop} command. */
@NullMarked
package dev.varve.internal.command.drop;

import org.jspecify.annotations.NullMarked;
