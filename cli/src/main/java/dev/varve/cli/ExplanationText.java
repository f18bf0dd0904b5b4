package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;

import dev.varve.Explanation;
import dev.varve.Explanation.Change;
import dev.varve.Explanation.Fate;
import dev.varve.Explanation.Reject;
import dev.varve.Explanation.Step;
import dev.varve.internal.base.util.Words;
import java.util.ArrayList;
import java.util.List;

/** A key's life, for people. */
final class ExplanationText {
  private static final String INDENT = "    ";

  private ExplanationText() {}

  static List<String> lines(Explanation life) {
    List<String> lines = new ArrayList<>();
    lines.add("%s %s %s.".formatted(life.table(), life.key(), headline(life)));
    boolean live = false;
    for (Step step : life.steps()) {
      lines.add("");
      if (step.confirmations() != null) {
        lines.add(
            "%s  confirmed by %s, the last of %s"
                .formatted(
                    step.time(),
                    Words.count(step.confirmations().loads(), "load"),
                    step.confirmations().until()));
        continue;
      }
      lines.add(
          "%s  %s: %s%s"
              .formatted(
                  step.time(),
                  operation(step),
                  step.fate().words(),
                  step.late() ? "; arrived late" : ""));
      lines.add(
          "%sfrom %s, batch %d%s"
              .formatted(
                  INDENT,
                  step.origin(),
                  step.batch(),
                  step.sequence() == null ? "" : ", sequence " + step.sequence()));
      for (Change change : step.changes()) {
        lines.add(
            "%s%s: %s%s"
                .formatted(
                    INDENT,
                    change.column(),
                    live ? Terminal.value(change.from()) + " -> " : "",
                    Terminal.value(change.to())));
      }
      live = step.fate() == Fate.OPENED || (live && !ends(step));
    }
    for (Reject reject : life.rejects()) {
      lines.add("");
      lines.add("Rejected: " + reject.reason());
      lines.add("%sfrom %s, batch %d".formatted(INDENT, reject.origin(), reject.batch()));
      lines.add(INDENT + requireNonNullElse(reject.raw(), ""));
    }
    List<String> caveats = new ArrayList<>(life.caveats());
    if (life.rejectsWithoutKey() > 0) {
      caveats.add(
          "varve.rejects has %s of this table without a readable key."
              .formatted(Words.count(life.rejectsWithoutKey(), "row")));
    }
    if (!caveats.isEmpty()) {
      lines.add("");
      lines.add("This may not be all:");
      caveats.forEach(caveat -> lines.add(INDENT + caveat));
    }
    return lines;
  }

  private static String headline(Explanation life) {
    if (life.row() != null) {
      return "is live";
    }
    if (life.steps().isEmpty()) {
      return life.rejects().isEmpty()
          ? "was never seen in any input that has been read"
          : "was seen only in rejected rows";
    }
    if (life.steps().stream().allMatch(step -> step.fate() == Fate.RETRACTED)) {
      return "was seen only in input that has been retracted";
    }
    return life.steps().stream()
        .filter(ExplanationText::ends)
        .reduce((earlier, later) -> later)
        .map(
            end ->
                (end.fate() == Fate.IMPUTED ? "was imputed as deleted at " : "was deleted at ")
                    + end.time())
        .orElse("was seen, but was never live for any time");
  }

  private static boolean ends(Step step) {
    return step.fate() == Fate.DELETED || step.fate() == Fate.IMPUTED;
  }

  private static String operation(Step step) {
    return step.otherKey() == null
        ? step.operation()
        : "%s (key change, with %s)".formatted(step.operation(), step.otherKey());
  }
}
