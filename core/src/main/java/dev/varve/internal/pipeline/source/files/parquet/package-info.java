/** Parquet input. */
@NullMarked
package dev.varve.internal.pipeline.source.files.parquet;

import org.jspecify.annotations.NullMarked;
