/** Files on a local disk or in an object store, and DuckDB's local copies of the remote ones. */
@NullMarked
package dev.varve.internal.base.store;

import org.jspecify.annotations.NullMarked;
