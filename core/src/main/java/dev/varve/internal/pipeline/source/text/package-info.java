/** What a decoder learns of texts as it reads them, so that SQL need not look at each again. */
@NullMarked
package dev.varve.internal.pipeline.source.text;

import org.jspecify.annotations.NullMarked;
