/** The {@code detach} command. */
@NullMarked
package dev.varve.internal.command.detach;

import org.jspecify.annotations.NullMarked;
