package dev.varve.internal.command.init;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.util.Names;
import java.util.List;
import java.util.Set;

/**
 * The columns that the capture tool adds to change files, as learned from all tables. It stands in
 * for a table that so far has only a load, where a sequence is an empty column and before-images
 * are missing.
 *
 * @param sequences folded names
 * @param oldKeys whether files without a header end with the key's before-image
 */
record CaptureConventions(Set<String> sequences, boolean oldKeys) {
  static final CaptureConventions UNKNOWN = new CaptureConventions(Set.of(), false);

  static CaptureConventions of(List<TablePlan> plans) {
    return new CaptureConventions(
        plans.stream()
            .flatMap(plan -> plan.capture().sequence().stream())
            .map(Names::fold)
            .collect(toSet()),
        plans.stream().anyMatch(plan -> plan.columns().oldKeys()));
  }
}
