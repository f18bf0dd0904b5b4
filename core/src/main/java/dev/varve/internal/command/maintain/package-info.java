/** The {@code maintain} command. */
@NullMarked
package dev.varve.internal.command.maintain;

import org.jspecify.annotations.NullMarked;
