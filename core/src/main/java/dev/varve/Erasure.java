package dev.varve;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What erasing keys did.
 *
 * @param changelogRows rows that the changelog had of the keys
 * @param rejects rejects that it removed
 * @param sources files and topics from which those rows came. Varve never touches them
 * @param unreadRejects rejects of the table whose key is unknown, and which may be of an erased one
 * @param otherTables those that still hold the keys, since one table has taken over another
 */
public record Erasure(
    String table,
    long keys,
    long changelogRows,
    long rejects,
    List<String> sources,
    long unreadRejects,
    List<OtherTable> otherTables) {
  /** A table that needs an erasure of its own, with the keys as it spells them. */
  public record OtherTable(String table, List<Map<String, @Nullable String>> keys) {}

  public Erasure {
    sources = List.copyOf(sources);
    otherTables = List.copyOf(otherTables);
  }

  public Erasure(
      String table,
      long keys,
      long changelogRows,
      long rejects,
      List<String> sources,
      long unreadRejects) {
    this(table, keys, changelogRows, rejects, sources, unreadRejects, List.of());
  }

  public Erasure withOtherTables(List<OtherTable> value) {
    return new Erasure(table, keys, changelogRows, rejects, sources, unreadRejects, value);
  }
}
