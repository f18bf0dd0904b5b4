/** Upkeep, write modes, and sharing tables with other writers. */
package dev.varve.upkeep;
