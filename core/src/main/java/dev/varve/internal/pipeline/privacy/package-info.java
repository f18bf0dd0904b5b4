/** The privacy settings, applied to decoded rows before anything of them is stored. */
@NullMarked
package dev.varve.internal.pipeline.privacy;

import org.jspecify.annotations.NullMarked;
