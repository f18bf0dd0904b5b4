package dev.varve.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/** All of one scenario's chance, and the features that it drew. */
final class Dice {
  private final Random random;
  private final Set<Feature> features = EnumSet.noneOf(Feature.class);

  Dice(long seed) {
    // Random's first values are much alike for neighbouring seeds.
    random = new Random(new SplittableRandom(seed).nextLong());
    for (Feature feature : Feature.values()) {
      if (chance(feature.percent())) {
        features.add(feature);
      }
    }
  }

  Set<Feature> features() {
    return Collections.unmodifiableSet(features);
  }

  boolean has(Feature feature) {
    return features.contains(feature);
  }

  boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  boolean chance(Feature feature, int percent) {
    return has(feature) && chance(percent);
  }

  /** Both bounds are included. */
  int between(int least, int most) {
    return least + random.nextInt(most - least + 1);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  <T> List<T> shuffled(List<T> items) {
    List<T> copy = new ArrayList<>(items);
    Collections.shuffle(copy, random);
    return copy;
  }

  /** Cuts a list into consecutive pieces, none of them empty or longer than {@code longest}. */
  <T> List<List<T>> cut(List<T> items, int longest) {
    List<List<T>> pieces = new ArrayList<>();
    int start = 0;
    while (start < items.size()) {
      int end = Math.min(items.size(), start + between(1, longest));
      pieces.add(new ArrayList<>(items.subList(start, end)));
      start = end;
    }
    return pieces;
  }
}
