/** What the main classes do, once they are among Varve's own libraries. */
@NullMarked
package dev.varve.spark.entry;

import org.jspecify.annotations.NullMarked;
