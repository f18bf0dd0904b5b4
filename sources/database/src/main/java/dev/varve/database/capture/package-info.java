/**
 * What all databases have in common: which tables to copy, which to follow, and how far each is.
 */
@NullMarked
package dev.varve.database.capture;

import org.jspecify.annotations.NullMarked;
