package dev.varve.internal.pipeline.retention;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.format.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What retention has removed from a table, or would.
 *
 * @param horizon in microseconds
 * @param spared how many keys stay whole, as their kept versions would have changed
 * @param unkept a mirror or history that exists, but no longer follows the changelog
 */
public record Expired(
    long horizon, long versions, long changes, long rejects, long spared, List<TableName> unkept) {
  public static final Expired NOTHING = new Expired(0, 0, 0, 0, 0, List.of());

  /** For a run's notes. Empty if nothing went. */
  public Optional<String> note() {
    return versions + changes + rejects == 0
        ? Optional.empty()
        : Optional.of(
            "By keep_history, removed %s, %s and %s from before %s."
                .formatted(
                    Words.count(versions, "version"),
                    Words.count(changes, "change"),
                    Words.count(rejects, "reject"),
                    Words.time(Micros.toInstant(horizon))));
  }

  /** What has had to stay, although it has expired. */
  public List<String> problems() {
    List<String> problems = new ArrayList<>();
    if (spared > 0) {
      problems.add(
          ("Left the expired changes of %s, since the versions that stay would have changed"
                  + " without them. Upkeep tries again, and 'varve erase' removes a key at once.")
              .formatted(Words.count(spared, "key")));
    }
    unkept.forEach(
        table ->
            problems.add(
                ("%s is not among the outputs, and so still has its expired rows. Add it to them"
                        + " again, or drop it with another engine.")
                    .formatted(table)));
    return problems;
  }
}
