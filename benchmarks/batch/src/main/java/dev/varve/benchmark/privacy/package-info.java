/** Times what the privacy settings cost a load. */
@NullMarked
package dev.varve.benchmark.privacy;

import org.jspecify.annotations.NullMarked;
