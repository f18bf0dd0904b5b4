/** Looks at a source, and drafts its settings. */
@NullMarked
package dev.varve.internal.command.init;

import org.jspecify.annotations.NullMarked;
