/** Delta Lake as a table format: Delta Kernel for the log, and DuckDB for every Parquet file. */
@NullMarked
package dev.varve.delta;

import org.jspecify.annotations.NullMarked;
