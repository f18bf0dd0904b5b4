/** Times Varve on events from a real broker, and checks the results. */
@NullMarked
package dev.varve.streambenchmark;

import org.jspecify.annotations.NullMarked;
