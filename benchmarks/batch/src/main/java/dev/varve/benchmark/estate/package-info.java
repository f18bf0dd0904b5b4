/** Many small tables, and one table of very many files. */
@NullMarked
package dev.varve.benchmark.estate;

import org.jspecify.annotations.NullMarked;
