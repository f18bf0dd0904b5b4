package dev.varve.internal.pipeline.source.files;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.pipeline.source.files.messages.MessageFile;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Tells which files hold events. Where the name does not say, it peeks into the file: into a remote
 * one only once, and into a local one once a run.
 */
final class EventNames {
  private Map<FileLister.Handle, Boolean> known = new HashMap<>();
  private final Map<String, Peeked> local = new HashMap<>();

  private record Peeked(Stamp stamp, boolean holdsEvents) {}

  /** Learns about a round's remote files, from the ledger if it has taken them. */
  void learn(Collection<SourceFile> files, Supplier<List<Origin>> ledger, Transfers transfers) {
    Map<FileLister.Handle, Boolean> kept = new HashMap<>();
    List<SourceFile> unknown = new ArrayList<>();
    for (SourceFile file : files) {
      if (file.handle().isAtomic() && MessageFile.byName(file.name()).isEmpty()) {
        Boolean answer = known.get(file.handle());
        if (answer == null) {
          unknown.add(file);
        } else {
          kept.put(file.handle(), answer);
        }
      }
    }
    known = kept;
    if (unknown.isEmpty()) {
      return;
    }
    Map<String, List<Origin>> taken = ledger.get().stream().collect(groupingBy(Origin::path));
    List<Optional<Boolean>> answers =
        transfers.map(
            unknown,
            file ->
                taken.getOrDefault(file.path(), List.of()).stream()
                    .filter(origin -> origin.seen().equals(file.stamp()))
                    .map(origin -> !origin.tables().isEmpty())
                    .findFirst()
                    .or(() -> peekForEvents(file)));
    for (int i = 0; i < unknown.size(); i++) {
      FileLister.Handle handle = unknown.get(i).handle();
      answers.get(i).ifPresent(answer -> known.put(handle, answer));
    }
  }

  boolean holdsEvents(SourceFile file) {
    Boolean answer = known.get(file.handle());
    return answer != null
        ? answer
        : MessageFile.byName(file.name()).orElseGet(() -> peekOnce(file));
  }

  private boolean peekOnce(SourceFile file) {
    Peeked peeked = local.get(file.path());
    if (peeked == null || !peeked.stamp().equals(file.stamp())) {
      Optional<Boolean> answer = peekForEvents(file);
      answer.ifPresent(events -> local.put(file.path(), new Peeked(file.stamp(), events)));
      return answer.orElse(false);
    }
    return peeked.holdsEvents();
  }

  /** Empty for a file that cannot be read now, which is left to the decoder to report. */
  private static Optional<Boolean> peekForEvents(SourceFile file) {
    try {
      FileRanges ranges = file.ranges();
      boolean events = MessageFile.isOne(file.name(), ranges);
      ranges.requireAllFetched();
      return Optional.of(events);
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
