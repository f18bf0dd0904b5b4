/** Varve and its peers, each set up to do its best. */
@NullMarked
package dev.varve.benchmark.engine;

import org.jspecify.annotations.NullMarked;
