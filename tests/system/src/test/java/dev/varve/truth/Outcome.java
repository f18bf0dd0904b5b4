package dev.varve.truth;

import dev.varve.truth.Bucket.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one story has gone in a trial. */
final class Outcome {
  private final Story story;
  private final List<String> transcript = new ArrayList<>();
  private final List<View> taken = new ArrayList<>();
  private String table;
  private boolean stopped;
  private boolean answered;
  private int moments;
  private @Nullable String failure;

  Outcome(Story story) {
    this.story = story;
    table = story.table();
  }

  Story story() {
    return story;
  }

  /** The story's, until an answer names another. */
  String table() {
    return table;
  }

  void note(String line) {
    transcript.add(line);
  }

  void took(View view) {
    taken.add(view);
  }

  /** The views of the runs that ended without a problem. */
  List<View> taken() {
    return taken;
  }

  void asked(String message) {
    stopped = true;
    note("  problem: " + message);
  }

  void gave(Operator.Answer answer) {
    answered |= !(answer instanceof Operator.Wait);
    note("The operator: " + answer);
    if (answer instanceof Operator.NewTable other) {
      table = other.name();
    }
  }

  void comparedAt(int moments) {
    this.moments = moments;
  }

  void fail(String why) {
    if (failure == null) {
      failure = why;
    }
  }

  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** The whole story, with its files, and what Varve and the operator said. */
  String inFull() {
    return "Seed %d: %s\n%s\n%s\n%s\n"
        .formatted(
            story.seed(),
            failure().orElse("equal"),
            story.traits(),
            String.join("\n", story.timeline().lines()),
            String.join("\n", transcript));
  }

  Tally tally() {
    boolean equal = failure == null;
    return new Tally(
        equal && !stopped ? 1 : 0,
        equal && stopped && !answered ? 1 : 0,
        equal && answered ? 1 : 0,
        equal ? 0 : 1,
        story.clean() ? 1 : 0,
        story.clean() && stopped ? 1 : 0,
        moments);
  }
}
