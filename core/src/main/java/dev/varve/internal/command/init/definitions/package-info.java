/** What a database says of its tables, read from SQL dumps, DMS table definitions and Glue. */
@NullMarked
package dev.varve.internal.command.init.definitions;

import org.jspecify.annotations.NullMarked;
