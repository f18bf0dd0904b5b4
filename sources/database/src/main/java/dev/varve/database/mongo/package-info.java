/** MongoDB's replica sets: Debezium's snapshots, and change streams. */
@NullMarked
package dev.varve.database.mongo;

import org.jspecify.annotations.NullMarked;
