/** Debezium's embedded engine, and its records as messages for the event decoder. */
@NullMarked
package dev.varve.database.debezium;

import org.jspecify.annotations.NullMarked;
