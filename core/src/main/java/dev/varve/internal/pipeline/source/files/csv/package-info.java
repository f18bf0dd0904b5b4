/**
 * Delimited text. Java finds each file's records and layout; DuckDB gives the values their types.
 */
@NullMarked
package dev.varve.internal.pipeline.source.files.csv;

import org.jspecify.annotations.NullMarked;
