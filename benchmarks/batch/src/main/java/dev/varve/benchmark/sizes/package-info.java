/** Inputs that are extreme in one way, each at two sizes and within little memory. */
@NullMarked
package dev.varve.benchmark.sizes;

import org.jspecify.annotations.NullMarked;
