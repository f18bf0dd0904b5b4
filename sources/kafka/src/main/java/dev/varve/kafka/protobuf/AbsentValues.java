package dev.varve.kafka.protobuf;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What a column's field means when it is not in the data, and the schema has no way to send NULL.
 * Proto3 then leaves out NULL, zero, false and empty text alike.
 *
 * @param keyColumns these are never NULL
 * @param undecided is told of a column whose value depends on the meaning, if none is set
 */
public record AbsentValues(
    Optional<Meaning> meaning, Predicate<String> keyColumns, Consumer<String> undecided) {
  /** For a message's key. */
  public static final AbsentValues NEVER_NULL =
      new AbsentValues(Optional.of(Meaning.ZEROS), column -> true, column -> {});

  /** The setting's words. */
  public enum Meaning {
    ZEROS,
    NULLS
  }
}
