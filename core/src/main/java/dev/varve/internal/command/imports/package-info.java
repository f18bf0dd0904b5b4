/** The import command, which takes another pipeline's history as old changes. */
@NullMarked
package dev.varve.internal.command.imports;

import org.jspecify.annotations.NullMarked;
