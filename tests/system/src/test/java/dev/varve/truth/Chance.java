package dev.varve.truth;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** All that is random in one story. */
final class Chance {
  private final SplittableRandom random;

  Chance(long seed) {
    random = new SplittableRandom(seed);
  }

  boolean percent(int percent) {
    return random.nextInt(100) < percent;
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  /** To the microsecond. */
  Duration seconds(long least, long most) {
    return Duration.ofNanos(1000 * random.nextLong(least * 1_000_000, most * 1_000_000));
  }

  <T> T among(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
