/** What a reload costs, and what a year of them leaves in a lake. */
@NullMarked
package dev.varve.benchmark.reloads;

import org.jspecify.annotations.NullMarked;
