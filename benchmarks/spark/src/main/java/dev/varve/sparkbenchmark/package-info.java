/**
 * Varve on two Spark executors, beside Spark's own MERGE on the same two. See docs/how-to/spark.md.
 */
@NullMarked
package dev.varve.sparkbenchmark;

import org.jspecify.annotations.NullMarked;
