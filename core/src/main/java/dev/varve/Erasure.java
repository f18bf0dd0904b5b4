package dev.varve;

import java.util.List;

/**
 * What erasing keys did.
 *
 * @param changelogRows rows that the changelog had of the keys
 * @param rejects rejects that it removed
 * @param sources files and topics from which those rows came. Varve never touches them
 * @param unreadRejects rejects of the table whose key is unknown, and which may be of an erased one
 */
public record Erasure(
    String table,
    long keys,
    long changelogRows,
    long rejects,
    List<String> sources,
    long unreadRejects) {
  public Erasure {
    sources = List.copyOf(sources);
  }
}
