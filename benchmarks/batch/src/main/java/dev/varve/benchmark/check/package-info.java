/** Reads any engine's table without that engine, and compares it with what is expected. */
@NullMarked
package dev.varve.benchmark.check;

import org.jspecify.annotations.NullMarked;
