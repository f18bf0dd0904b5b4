package dev.varve.benchmark.sizes;

/**
 * What a case has put into its source.
 *
 * @param row SQL for a stored row's key and summary, as {@link Expected#check} takes it
 */
record Written(Expected expected, String row) {}
