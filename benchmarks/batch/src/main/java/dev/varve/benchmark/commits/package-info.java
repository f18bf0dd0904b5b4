/** Many small commits through one watch. */
@NullMarked
package dev.varve.benchmark.commits;

import org.jspecify.annotations.NullMarked;
