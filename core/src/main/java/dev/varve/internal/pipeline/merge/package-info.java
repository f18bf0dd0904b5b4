/**
 * Brings mirror and history up to the changelog. {@code CatchUp} gathers the {@code MergeFacts},
 * {@code MergePlanner} chooses a {@code MergePlan} from them, and the plan runs itself.
 */
@NullMarked
package dev.varve.internal.pipeline.merge;

import org.jspecify.annotations.NullMarked;
