/** The file of results, and the tables and plots that are made from it. */
@NullMarked
package dev.varve.benchmark.report;

import org.jspecify.annotations.NullMarked;
