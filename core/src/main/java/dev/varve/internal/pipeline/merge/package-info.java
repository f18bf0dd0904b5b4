/**
 * Brings mirror and history up to the changelog: which keys to fold, in which tasks, and the edit
 * that results.
 */
@NullMarked
package dev.varve.internal.pipeline.merge;

import org.jspecify.annotations.NullMarked;
