package dev.varve;

import java.util.List;

/**
 * What {@link Varve#recover} did. All lists are empty if the catalog was in order.
 *
 * @param added tables that the catalog lacked
 * @param updated tables of which it had an earlier commit
 * @param moved tables that named the place from which the lake was moved or copied
 * @param notes on files that were set aside or passed over
 */
public record Recovery(
    List<String> added, List<String> updated, List<String> moved, List<String> notes) {
  public static final Recovery NONE = new Recovery(List.of(), List.of(), List.of(), List.of());

  public Recovery {
    added = List.copyOf(added);
    updated = List.copyOf(updated);
    moved = List.copyOf(moved);
    notes = List.copyOf(notes);
  }
}
