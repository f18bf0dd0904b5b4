/** Compressed files and archives, read as the bytes that they hold. */
@NullMarked
package dev.varve.internal.pipeline.source.files.packing;

import org.jspecify.annotations.NullMarked;
