package dev.varve.model;

import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Invents rising source positions, in forms that sort wrongly as text or overflow a number. */
final class Sequences {
  private static final List<IntFunction<String>> FORMS =
      List.of(
          Integer::toString,
          position -> "2024030100000000%019d".formatted(position),
          position -> "9".repeat(45) + position,
          position -> "bin.%d:%d".formatted(7 + position / 4, position % 4 * 40),
          position -> "0".repeat(position % 3) + position,
          position -> "0000002b:%08x:0003".formatted(position),
          position -> "%X/%X".formatted(position / 12, position % 12 * 21),
          position -> (position % 2 == 0 ? "0x%016X" : "%x").formatted(position));

  private final Dice dice;
  private final IntFunction<String> form;
  private int position = 5;

  Sequences(Dice dice) {
    this.dice = dice;
    this.form = dice.pick(FORMS);
  }

  @Nullable String next() {
    if (!dice.has(Feature.SEQUENCES) || dice.chance(Feature.MISSING_SEQUENCES, 20)) {
      return null;
    }
    position += dice.pick(List.of(0, 1, 1, 1, 2));
    return form.apply(position);
  }
}
