/** The {@code erase} command: reading the keys, and recording the request. */
@NullMarked
package dev.varve.internal.command.erase;

import org.jspecify.annotations.NullMarked;
