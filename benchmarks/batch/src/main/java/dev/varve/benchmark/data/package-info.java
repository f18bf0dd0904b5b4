/** The generated input, and what tables and queries must then give. */
@NullMarked
package dev.varve.benchmark.data;

import org.jspecify.annotations.NullMarked;
