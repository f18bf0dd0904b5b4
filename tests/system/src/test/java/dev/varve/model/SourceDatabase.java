package dev.varve.model;

import dev.varve.model.InputRow.Stamp;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An imagined table that is edited at random, so that changes and loads tell one story. */
final class SourceDatabase {
  private static final List<Duration> PAUSES =
      List.of(
          Duration.ZERO,
          Duration.ZERO,
          Duration.of(1, ChronoUnit.MICROS),
          Duration.ofSeconds(1),
          Duration.ofMinutes(1),
          Duration.ofMinutes(10),
          Duration.ofHours(1));

  private final Dice dice;
  private final Values values;
  private final Sequences sequences;
  private final List<Key> keys;
  private final Map<Key, Map<String, String>> rows = new LinkedHashMap<>();
  private Instant now = Instant.parse("2024-03-01T22:00:00Z");

  SourceDatabase(Dice dice) {
    this.dice = dice;
    values = new Values(dice);
    sequences = new Sequences(dice);
    keys = values.keys();
    keys.stream().filter(key -> dice.chance(60)).forEach(key -> rows.put(key, values.newRow(now)));
  }

  Instant now() {
    return now;
  }

  void advance(Duration pause) {
    now = now.plus(pause);
  }

  InputRow nextChange() {
    advance(dice.pick(PAUSES));
    Instant time = dice.chance(Feature.TIMES_OUT_OF_ORDER, 25) ? now.minus(dice.pick(PAUSES)) : now;
    Stamp stamp = Stamp.of(time, sequences.next());
    Key key = dice.pick(keys);
    if (dice.chance(22)) {
      Map<String, String> last = rows.remove(key);
      boolean keyOnly = last == null || dice.chance(70);
      return InputRow.of(Operation.DELETE, key, keyOnly ? Map.of() : last, stamp);
    }
    if (dice.chance(Feature.KEY_CHANGES, 35)) {
      return update(key, dice.pick(keys), stamp);
    }
    if (!rows.containsKey(key) && dice.chance(75)) {
      rows.put(key, values.newRow(now));
      return InputRow.of(Operation.INSERT, key, rows.get(key), stamp);
    }
    return update(key, Key.allNull(key.parts().size()), stamp);
  }

  /** The rows for a load, after some edits that the capture missed. It is never empty. */
  Map<Key, Map<String, String>> contents() {
    for (Key key : keys) {
      if (dice.chance(15)) {
        rows.remove(key);
      } else if (dice.chance(20)) {
        rows.put(key, values.newRow(now));
      }
    }
    if (rows.isEmpty()) {
      rows.put(dice.pick(keys), values.newRow(now));
    }
    return new LinkedHashMap<>(rows);
  }

  private InputRow update(Key key, Key beforeImage, Stamp stamp) {
    Map<String, String> before = rows.remove(beforeImage.filledFrom(key));
    rows.put(key, before == null ? values.newRow(now) : values.edited(before, now));
    Map<String, String> sent = new HashMap<>(rows.get(key));
    for (String column : List.of(Values.NAME, Values.NOTE, Values.AMOUNT)) {
      if (dice.chance(Feature.UNAVAILABLE_VALUES, 35)) {
        sent.put(column, InputRow.UNAVAILABLE);
      }
    }
    return new InputRow(Operation.UPDATE, key, withoutEmptyText(beforeImage), sent, stamp);
  }

  /** The rules do not say whether empty text in a before image means unchanged. */
  private static Key withoutEmptyText(Key key) {
    return new Key(key.parts().stream().map(part -> "".equals(part) ? null : part).toList());
  }
}
