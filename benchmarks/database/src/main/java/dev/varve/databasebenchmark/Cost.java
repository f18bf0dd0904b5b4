package dev.varve.databasebenchmark;

import org.jspecify.annotations.Nullable;

/**
 * What one step took.
 *
 * @param cpuSeconds without the database's
 */
record Cost(double seconds, double cpuSeconds, @Nullable Long peakMegabytes) {}
