/** Describes a lake's tables to dbt. */
@NullMarked
package dev.varve.internal.command.dbt;

import org.jspecify.annotations.NullMarked;
