/** What Varve keeps in a lake about its own work. */
@NullMarked
package dev.varve.internal.state;

import org.jspecify.annotations.NullMarked;
