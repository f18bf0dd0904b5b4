/** A database as a source: a copy of each table, and then the changes in its log. */
@NullMarked
package dev.varve.database;

import org.jspecify.annotations.NullMarked;
