/** Varve on two Spark executors, beside Spark's own MERGE on the same two. See docs/spark.md. */
@NullMarked
package dev.varve.sparkbenchmark;

import org.jspecify.annotations.NullMarked;
