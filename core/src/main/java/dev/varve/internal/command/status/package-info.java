/** The state of every table as the lake alone shows it, and the HTML page that presents it. */
@NullMarked
package dev.varve.internal.command.status;

import org.jspecify.annotations.NullMarked;
