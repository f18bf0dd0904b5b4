/** From decoded input to the files of one changelog commit: roles, checks, types and rejects. */
@NullMarked
package dev.varve.internal.pipeline.ingest;

import org.jspecify.annotations.NullMarked;
