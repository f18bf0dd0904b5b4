/**
 * Delimited text. Java splits each file's records and parses the plain values; DuckDB checks the
 * others. See docs/concepts/reading-text.md.
 */
@NullMarked
package dev.varve.internal.pipeline.source.files.csv;

import org.jspecify.annotations.NullMarked;
