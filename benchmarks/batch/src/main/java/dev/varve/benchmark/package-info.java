/** Times Varve beside other engines, as whole processes on the same generated files. */
@NullMarked
package dev.varve.benchmark;

import org.jspecify.annotations.NullMarked;
