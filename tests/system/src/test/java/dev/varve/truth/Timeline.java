package dev.varve.truth;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A story's true time, and what has happened in it, for whoever looks into a failure. */
final class Timeline {
  private final List<String> lines = new ArrayList<>();
  private Instant now;

  Timeline(Instant start) {
    now = start;
  }

  Instant now() {
    return now;
  }

  void pass(Duration time) {
    now = now.plus(time);
  }

  void note(String what) {
    lines.add(now + " " + what);
  }

  List<String> lines() {
    return lines;
  }
}
