/** Which engine does which job on which table. */
@NullMarked
package dev.varve.benchmark.plan;

import org.jspecify.annotations.NullMarked;
