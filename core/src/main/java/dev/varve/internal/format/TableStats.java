package dev.varve.internal.format;

import java.time.Instant;
import java.util.List;

/**
 * Figures about a table that its metadata gives without any file being listed.
 *
 * @param rows in the data files, dead ones too
 * @param indexFiles the files that list the data files, such as Iceberg's manifests
 * @param commits the times of those that can still be read, newest first
 */
public record TableStats(
    long dataFiles,
    long deleteFiles,
    long rows,
    long deadRows,
    long indexFiles,
    int commitsSinceCompaction,
    List<Instant> commits) {}
