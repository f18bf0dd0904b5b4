/**
 * The main classes of the self-contained jar. They run on the platform's class path, so they may
 * use only the JDK and the bridge.
 */
@NullMarked
package dev.varve.spark;

import org.jspecify.annotations.NullMarked;
