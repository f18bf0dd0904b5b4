/** Work cut into tasks, on a stand-in for a cluster. */
@NullMarked
package dev.varve.exec;

import org.jspecify.annotations.NullMarked;
