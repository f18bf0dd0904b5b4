/** MySQL and MariaDB: Debezium's snapshots, and the binary log. */
@NullMarked
package dev.varve.database.mysql;

import org.jspecify.annotations.NullMarked;
