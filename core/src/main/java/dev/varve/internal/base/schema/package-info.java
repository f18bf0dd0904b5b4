/** Column types, how they widen, and how values pass from one to another. */
@NullMarked
package dev.varve.internal.base.schema;

import org.jspecify.annotations.NullMarked;
