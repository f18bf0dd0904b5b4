/** What everything else stands on: SQL and DuckDB, types, and files on a disk or in S3. */
@NullMarked
package dev.varve.internal.base;

import org.jspecify.annotations.NullMarked;
