/** What Varve needs of a table format. Knows nothing of change data. */
@NullMarked
package dev.varve.internal.format;

import org.jspecify.annotations.NullMarked;
