/** The commands that correct a table from what the lake holds: retry, rebuild and retract. */
@NullMarked
package dev.varve.internal.command.repair;

import org.jspecify.annotations.NullMarked;
