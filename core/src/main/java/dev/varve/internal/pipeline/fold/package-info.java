/** The rules that turn a key's changes into its versions, as SQL. They exist only here. */
@NullMarked
package dev.varve.internal.pipeline.fold;

import org.jspecify.annotations.NullMarked;
