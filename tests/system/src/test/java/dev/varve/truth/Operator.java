package dev.varve.truth;

import dev.varve.truth.Bucket.View;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A person who knows what has happened so far, and of Varve only what its messages say. */
interface Operator {
  sealed interface Answer {}

  /** Files are still on their way. */
  record Wait() implements Answer {}

  /** Run again, with a flag that takes the table's name. */
  record Flag(String name) implements Answer {}

  /** Run again; {@link #settings} has changed. */
  record NewSettings() implements Answer {}

  /** Run again; {@link #settings} now belongs to another table, which takes this one's place. */
  record NewTable(String name) implements Answer {}

  /** Give a command, and run again. */
  record Arguments(List<String> words) implements Answer {}

  /** The table's part of varve.yaml. It is first written at the first run. */
  Map<String, Object> settings(View view);

  /** Empty if nothing that the message offers is true. */
  Optional<Answer> answer(String message, View view);
}
