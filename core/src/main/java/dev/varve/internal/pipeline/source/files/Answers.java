package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.pipeline.source.AcceptedLoads;

/**
 * What a run's options say about one table's files.
 *
 * @param loads whether a doubtful load is to be taken as a new and whole one
 * @param truncated whether files that have vanished went because the table was truncated
 */
record Answers(AcceptedLoads loads, boolean truncated) {}
