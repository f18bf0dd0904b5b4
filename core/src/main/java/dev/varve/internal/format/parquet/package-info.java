/** Reading and writing a table's Parquet files with DuckDB, for every format. */
@NullMarked
package dev.varve.internal.format.parquet;

import org.jspecify.annotations.NullMarked;
