/** Times each of the merge's shortcuts, turned on and turned off. */
@NullMarked
package dev.varve.benchmark.shortcuts;

import org.jspecify.annotations.NullMarked;
