/** What is particular to Hudi. The tests of every format cover the rest. */
@NullMarked
package dev.varve.hudi;

import org.jspecify.annotations.NullMarked;
