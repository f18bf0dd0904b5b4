package dev.varve.hudi;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.Write;
import dev.varve.internal.format.parquet.FileGroups;
import dev.varve.internal.format.parquet.Rewriter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** One try at making a change directly on top of a table's latest state. */
final class CommitAttempt {
  private final Journal journal;
  private final TableFolder folder;
  private final Head head;
  private final State before;
  private final Change change;
  private final Shape shape;
  private final Write write;

  /** The write serves to make files of the shape that the table will have. */
  CommitAttempt(Journal journal, Head head, Change change, Write write) {
    this.journal = journal;
    this.folder = journal.folder();
    this.head = head;
    this.before = head.state();
    this.change = change;
    this.shape = change.shapeOn(head);
    this.write = write;
  }

  /** Returns the new state, or nothing if another commit came first. */
  Optional<State> run() {
    String instant = journal.reserve(head.nextInstant());
    State state;
    try {
      state = next(instant, place(instant));
    } catch (RuntimeException e) {
      // A rival that has won deletes this attempt's files, which can make it fail.
      boolean overtaken;
      try {
        journal.release(List.of(instant), before);
        overtaken = folder.exists(MetaListing.entryPath(before.number() + 1));
      } catch (RuntimeException second) {
        e.addSuppressed(second);
        throw e;
      }
      if (overtaken) {
        return Optional.empty();
      }
      throw e;
    }
    if (!folder.exists(MetaListing.entryPath(before.number()))) {
      // If the table has been dropped, the number is free, and its entry would bring the table
      // back.
      journal.release(List.of(instant), before);
      return Optional.empty();
    }
    State latest = journal.claim(state).state();
    boolean won = latest.descendsFrom(instant);
    // Whoever had reserved an instant by then was after this number, or an earlier one.
    journal.release(won ? head.listing().intents() : List.of(instant), latest);
    return won ? Optional.of(state) : Optional.empty();
  }

  /** Writes the new files, and returns all that will be live. */
  private List<BaseFile> place(String instant) {
    Set<String> removed = change.removedPaths(folder);
    List<BaseFile> staying =
        before.files().stream().filter(file -> !removed.contains(file.name().path())).toList();
    // Another writer may have added a slice to any file group, which would hide Varve's.
    boolean keepsFiles = shape.takesFilesOf(before.shape()) && head.foreignChange().isEmpty();
    List<BaseFile> live = new ArrayList<>(keepsFiles ? staying : List.of());
    try (Session session = folder.lake().sessions().get()) {
      Stamper stamper = new Stamper(session, write, shape, folder, instant);
      change.added().forEach(file -> live.add(stamper.place(file)));
      if (!keepsFiles) {
        List<DataFile> old = staying.stream().map(file -> file.inTable(folder)).toList();
        for (List<DataFile> group : FileGroups.filling(write.storage().fileBytes(), old)) {
          for (NewFile file : new Rewriter(session, write.shape()).merge(group, List.of())) {
            live.add(stamper.place(file));
            Scratch.remove(file.handle().path());
          }
        }
      }
    }
    return live;
  }

  private State next(String instant, List<BaseFile> live) {
    long number = before.number() + 1;
    State.Effects effects = effects(live);
    boolean namesPartitions =
        !shape.partitioning().isEmpty()
            || effects.replaced().keySet().stream().anyMatch(partition -> !partition.isEmpty());
    Set<String> others = new TreeSet<>(head.listing().writes());
    before.commits().forEach(commit -> others.remove(commit.instant()));
    List<State.Commit> commits = new ArrayList<>(before.commits());
    commits.removeIf(commit -> commit.number() < head.listing().entries().firstKey());
    commits.add(new State.Commit(number, instant, Instants.after(instant), namesPartitions));
    State.Landmarks marks = before.landmarks();
    return new State(
        shape,
        change.marker() == null ? before.marker() : change.marker(),
        live,
        commits,
        List.copyOf(others),
        new State.Landmarks(
            change.kind() == Change.Kind.COMPACTION ? marks.change() : number,
            change.kind() == Change.Kind.COMPACTION ? number : marks.compaction(),
            change.kind() == Change.Kind.PURGE ? number : marks.purge(),
            effects.retired().isEmpty() ? marks.partitionedSince() : instant),
        effects);
  }

  private State.Effects effects(List<BaseFile> live) {
    boolean isForeign = head.foreignChange().isPresent();
    boolean repartitions = !shape.partitioning().equals(before.shape().partitioning());
    Set<String> onDisk = isForeign || repartitions ? folder.list("").keySet() : Set.of();

    Set<BaseFile.Name> gone = new LinkedHashSet<>();
    before.files().forEach(file -> gone.add(file.name()));
    if (isForeign) {
      onDisk.forEach(path -> BaseFile.Name.of(path).ifPresent(gone::add));
    }
    Set<String> retired = new TreeSet<>(repartitions ? Publisher.marked(onDisk) : List.of());
    for (BaseFile file : live) {
      gone.remove(file.name());
      retired.remove(file.name().partition());
    }
    Map<String, List<String>> replaced = new TreeMap<>();
    gone.stream()
        .map(name -> Map.entry(name.partition(), name.group()))
        .distinct()
        .forEach(
            g -> replaced.computeIfAbsent(g.getKey(), p -> new ArrayList<>()).add(g.getValue()));
    return new State.Effects(
        replaced,
        List.copyOf(retired),
        isForeign
            || !shape.hasPropertiesOf(before.shape())
            || !head.listing().metadataTable().isEmpty());
  }
}
