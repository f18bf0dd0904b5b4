/** Checks, from the lake alone or against the source, whether the tables are right. */
@NullMarked
package dev.varve.internal.command.verify;

import org.jspecify.annotations.NullMarked;
