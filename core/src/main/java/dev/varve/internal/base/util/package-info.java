/** Small helpers that know nothing of change data. */
@NullMarked
package dev.varve.internal.base.util;

import org.jspecify.annotations.NullMarked;
