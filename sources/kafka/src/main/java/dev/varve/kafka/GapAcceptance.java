package dev.varve.kafka;

import dev.varve.internal.format.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What {@code --accept-gap} covers: the gaps that are there when a run or a watch starts. Whoever
 * gave it has not seen the later ones.
 */
final class GapAcceptance {
  /** A gap is the same one as long as nothing more has been read or removed. */
  record Gap(Positions.Partition partition, long resume, long beginning) {}

  /** Where a partition ended at the first look, and when that was. */
  record Backlog(long end, Instant time) {}

  private final List<String> tables;
  private final Map<Positions.Partition, Backlog> backlogs = new HashMap<>();

  /** A gap is found again until the ledger has recorded that it was passed. */
  private final Set<Gap> accepted = new HashSet<>();

  private boolean open = true;

  GapAcceptance(List<String> tables) {
    this.tables = tables;
  }

  /** Whether a topic's tables may go on after a gap. A topic that feeds none has no gaps. */
  boolean accepts(Set<TableName> ofTopic, Gap gap) {
    if (open && names(ofTopic)) {
      accepted.add(gap);
    }
    return ofTopic.isEmpty() || accepted.contains(gap);
  }

  /** The part of a partition in which holes are accepted, if there is one. */
  Optional<Backlog> backlog(Set<TableName> ofTopic, Positions.Partition partition, long end) {
    if (open && names(ofTopic)) {
      backlogs.put(partition, new Backlog(end, Instant.now()));
    }
    return Optional.ofNullable(backlogs.get(partition));
  }

  /** Ends the first look at the topics. */
  void close() {
    open = false;
  }

  private boolean names(Set<TableName> ofTopic) {
    return !tables.isEmpty()
        && ofTopic.stream().allMatch(table -> tables.stream().anyMatch(table::matches));
  }
}
