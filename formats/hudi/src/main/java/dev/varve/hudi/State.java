package dev.varve.hudi;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A table as one commit leaves it: an entry of the {@link Journal}.
 *
 * @param commits those whose entries had not been deleted, oldest first, ending with this one
 * @param foreign the instants of other writers' commits that have been undone
 */
record State(
    @JsonProperty("shape") Shape shape,
    @JsonProperty("marker") @Nullable String marker,
    @JsonProperty("files") List<BaseFile> files,
    @JsonProperty("commits") List<Commit> commits,
    @JsonProperty("foreign") List<String> foreign,
    @JsonProperty("landmarks") Landmarks landmarks,
    @JsonProperty("effects") Effects effects) {

  /**
   * One of Varve's commits.
   *
   * @param namesPartitions whether its instant holds the names of partitions, which are values
   */
  record Commit(
      @JsonProperty("number") long number,
      @JsonProperty("instant") String instant,
      @JsonProperty("completed") String completed,
      @JsonProperty("names_partitions") boolean namesPartitions) {}

  /**
   * The numbers of the latest commits of some kinds.
   *
   * @param change any but a compaction
   * @param partitionedSince the instant before which Hudi's readers no longer find the partitions
   */
  record Landmarks(
      @JsonProperty("change") long change,
      @JsonProperty("compaction") long compaction,
      @JsonProperty("purge") long purge,
      @JsonProperty("partitioned_since") String partitionedSince) {}

  /**
   * What publishing the commit does, besides showing its new files.
   *
   * @param replaced the file groups that it takes out, by partition
   * @param retired partitions that belong to an earlier partitioning
   * @param reconfigures whether the table's properties must be written
   */
  record Effects(
      @JsonProperty("replaced") Map<String, List<String>> replaced,
      @JsonProperty("retired") List<String> retired,
      @JsonProperty("reconfigures") boolean reconfigures) {}

  /**
   * The empty commit with which a table begins. Hudi takes any file that is older than the timeline
   * for committed, so none may be written until there is a timeline.
   */
  static State founding(Shape shape, String instant) {
    return new State(
        shape,
        null,
        List.of(),
        List.of(new Commit(0, instant, Instants.after(instant), false)),
        List.of(),
        new Landmarks(0, 0, 0, instant),
        new Effects(Map.of(), List.of(), true));
  }

  boolean isFounding() {
    return number() == 0;
  }

  Commit commit() {
    return commits.get(commits.size() - 1);
  }

  long number() {
    return commit().number();
  }

  String instant() {
    return commit().instant();
  }

  List<BaseFile> added() {
    return files.stream().filter(file -> file.name().instant().equals(instant())).toList();
  }

  Set<String> partitions() {
    return new TreeSet<>(files.stream().map(file -> file.name().partition()).toList());
  }

  Set<String> paths() {
    return files.stream().map(file -> file.name().path()).collect(toSet());
  }

  /** Whether one of Varve's commits has taken effect under an instant. */
  boolean descendsFrom(String instant) {
    return commits.stream().anyMatch(commit -> commit.instant().equals(instant))
        || files.stream().anyMatch(file -> file.name().instant().equals(instant));
  }
}
