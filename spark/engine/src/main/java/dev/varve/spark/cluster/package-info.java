/** Spark as a cluster: it schedules and retries Varve's tasks, and sees none of their rows. */
@NullMarked
package dev.varve.spark.cluster;

import org.jspecify.annotations.NullMarked;
