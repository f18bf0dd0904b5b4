/** Full loads: which files make one, when it happened, and how loads cut time into periods. */
@NullMarked
package dev.varve.internal.state.loads;

import org.jspecify.annotations.NullMarked;
