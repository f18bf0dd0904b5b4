/** Folders of change files: finding tables, and deciding which files are new. */
@NullMarked
package dev.varve.internal.pipeline.source.files;

import org.jspecify.annotations.NullMarked;
