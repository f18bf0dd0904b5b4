/** Forgetting keys: removing what the lake has of them. */
@NullMarked
package dev.varve.internal.pipeline.erase;

import org.jspecify.annotations.NullMarked;
