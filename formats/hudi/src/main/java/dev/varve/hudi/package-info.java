/** Apache Hudi as a table format. */
@NullMarked
package dev.varve.hudi;

import org.jspecify.annotations.NullMarked;
