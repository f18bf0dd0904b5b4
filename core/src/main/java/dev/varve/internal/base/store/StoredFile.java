package dev.varve.internal.base.store;

/**
 * A file as a store's listing describes it.
 *
 * @param modified in microseconds
 * @param version changes whenever the contents do; it means nothing else
 */
public record StoredFile(Location location, long bytes, long modified, String version) {}
