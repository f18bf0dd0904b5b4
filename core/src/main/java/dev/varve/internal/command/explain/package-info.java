/** The life of one key, from its events. */
@NullMarked
package dev.varve.internal.command.explain;

import org.jspecify.annotations.NullMarked;
