/** A broker and a schema registry on loopback, for tests and the benchmark. */
@NullMarked
package dev.varve.localkafka;

import org.jspecify.annotations.NullMarked;
