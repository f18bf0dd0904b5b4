/**
 * Input that comes from the lake itself: rejects to try again, and a changelog to put in a new
 * order.
 */
@NullMarked
package dev.varve.internal.command.repair;

import org.jspecify.annotations.NullMarked;
