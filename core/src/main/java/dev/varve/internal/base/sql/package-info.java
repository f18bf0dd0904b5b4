/** Embedded DuckDB, and the only ways in which text becomes SQL. */
@NullMarked
package dev.varve.internal.base.sql;

import org.jspecify.annotations.NullMarked;
