/** The record of erased keys, by which runs drop their later input. */
@NullMarked
package dev.varve.internal.state.erasures;

import org.jspecify.annotations.NullMarked;
