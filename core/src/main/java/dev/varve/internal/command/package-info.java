/** The commands besides {@code run}, a package each. */
@NullMarked
package dev.varve.internal.command;

import org.jspecify.annotations.NullMarked;
