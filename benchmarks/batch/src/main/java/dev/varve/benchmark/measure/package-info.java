/** Child processes, what they cost, and the folders that they write. */
@NullMarked
package dev.varve.benchmark.measure;

import org.jspecify.annotations.NullMarked;
