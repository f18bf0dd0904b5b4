/** The benchmark of PostgreSQL as a source. */
@NullMarked
package dev.varve.databasebenchmark;

import org.jspecify.annotations.NullMarked;
