/** JSON as trees, parsed exactly and quickly. */
@NullMarked
package dev.varve.internal.pipeline.source.events.json;

import org.jspecify.annotations.NullMarked;
