/** Varve on executors that are processes of their own, all on loopback. */
@NullMarked
package dev.varve.onspark;

import org.jspecify.annotations.NullMarked;
