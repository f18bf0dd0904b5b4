/** Takes the engines through a plan. */
@NullMarked
package dev.varve.benchmark.run;

import org.jspecify.annotations.NullMarked;
