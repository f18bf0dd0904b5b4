/**
 * PostgreSQL: a slot and publications of Varve's own, copies by COPY, and changes through Debezium.
 */
@NullMarked
package dev.varve.database.postgres;

import org.jspecify.annotations.NullMarked;
