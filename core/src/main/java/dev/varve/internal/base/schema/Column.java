package dev.varve.internal.base.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A column of the source table.
 *
 * <p>The changelog is never rewritten, so it keeps a column's values in one slot for each type and
 * name under which they were logged. New values go to the last slot.
 *
 * @param slots the changelog's columns that hold this one
 * @param formerNames names from before a declared rename
 */
public record Column(
    @JsonProperty("name") String name,
    @JsonProperty("type") Type type,
    @JsonProperty("slots") List<Field> slots,
    @JsonProperty("former_names") List<String> formerNames)
    implements Serializable {
  public Column {
    slots = List.copyOf(slots);
    formerNames = List.copyOf(formerNames);
  }

  public Field field() {
    return new Field(name, type);
  }

  public List<String> allNames() {
    return Stream.concat(Stream.of(name), formerNames.stream()).toList();
  }

  /** Empty until the column has held a value. */
  public Optional<Field> currentSlot() {
    return slots.isEmpty() ? Optional.empty() : Optional.of(slots.get(slots.size() - 1));
  }

  /** Whether the changelog stores it in another type than it has today, or in several. */
  public boolean needsConversion() {
    return slots.size() > 1 || slots.stream().anyMatch(slot -> !slot.type().equals(type));
  }
}
