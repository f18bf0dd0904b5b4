/** Real database servers, each in a temporary folder and on a free port of the loopback address. */
@NullMarked
package dev.varve.localdatabases;

import org.jspecify.annotations.NullMarked;
