/**
 * Disturbs runs with failed calls, kills, a full disk and a rival run. Each time, readers must see
 * whole batches only, and the next run must end in the tables of an undisturbed one.
 */
package dev.varve.faults;
