/**
 * Input that comes from the lake itself: rejects to try again, and a changelog to put in a new
 * order.
 */
@NullMarked
package dev.varve.internal.replay;

import org.jspecify.annotations.NullMarked;
