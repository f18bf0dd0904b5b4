/** Work on rows, described once and done either in this process or as tasks on a cluster. */
@NullMarked
package dev.varve.internal.exec;

import org.jspecify.annotations.NullMarked;
