/** Read-only SQL over a lake. */
@NullMarked
package dev.varve.internal.command.query;

import org.jspecify.annotations.NullMarked;
