/** Other engines read what Varve wrote, and must find values that the tests know on their own. */
@NullMarked
package dev.varve.engines;

import org.jspecify.annotations.NullMarked;
