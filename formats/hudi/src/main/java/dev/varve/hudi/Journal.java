package dev.varve.hudi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.VarveException;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.CommitConflict;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Puts Varve's commits to one table in order.
 *
 * <p>Hudi names a commit after its time, so two writers never collide, and it needs a lock to keep
 * them apart. Here a commit first claims the next number, with a put-if-absent of the table's whole
 * new state. That decides it. Its instant follows from that entry alone, so whoever comes next can
 * publish it for a writer that has died.
 */
final class Journal {
  private static final int LISTINGS = 50;

  private record CachedState(StoredFile entry, State state) {}

  private final TableFolder folder;
  private final @Nullable GlueRegistry glue;
  private volatile @Nullable CachedState latest;

  Journal(TableFolder folder, @Nullable GlueRegistry glue) {
    this.folder = folder;
    this.glue = glue;
  }

  TableFolder folder() {
    return folder;
  }

  /** Whether there is more than the founding commit. */
  boolean hasCommits() {
    return new MetaListing(folder.list(StringUtils.chop(MetaListing.ENTRIES)))
            .entries()
            .higherKey(0L)
        != null;
  }

  /** The latest state, which has been published unless the lake is read-only. */
  Optional<Head> head() {
    // A listing takes time, so what looks amiss in one counts only if the next agrees.
    long doubted = Long.MIN_VALUE;
    for (int listings = 0; listings < LISTINGS; listings++) {
      MetaListing listing = new MetaListing(folder.list(TableFolder.META));
      Map.Entry<Long, StoredFile> last = listing.entries().lastEntry();
      if (last == null && !listing.hasProperties()) {
        return Optional.empty();
      }
      long number = last == null ? -1 : last.getKey();
      State state = last == null ? null : read(number, last.getValue());
      if (state != null) {
        Head head = new Head(state, listing, finish(state, listing));
        if (head.foreignChange().isEmpty() || doubted == number) {
          return Optional.of(head);
        }
      } else if (doubted == number) {
        throw VarveException.internal(
            "%s holds a Hudi table that Varve did not make, or whose folder %s is damaged. Restore"
                + " it, move it away, or give Varve's table another name.",
            folder.location(""), MetaListing.ENTRIES);
      }
      doubted = number;
    }
    throw new CommitConflict(folder.name(), new IllegalStateException("It never lay still"));
  }

  /** Empty if the commit has expired. */
  Optional<State> state(long number) {
    return folder
        .text(MetaListing.entryPath(number))
        .map(text -> StoredJson.read(text, State.class));
  }

  /** Takes an instant that no other writer has, and says that files may follow. */
  String reserve(String earliest) {
    String instant = earliest;
    while (!folder.create(MetaListing.INTENTS + instant, new byte[0])) {
      instant = Instants.after(instant);
    }
    return instant;
  }

  /** Tries to make a state the next, and returns the latest, which may be a rival's. */
  Head claim(State state) {
    String entry = MetaListing.entryPath(state.number());
    boolean created = folder.create(entry, StoredJson.write(state).getBytes(UTF_8));
    Head head = head().orElseThrow();
    if (created && !head.state().descendsFrom(state.instant())) {
      // The number was free only because its entry had been deleted, many commits later.
      folder.delete(List.of(entry));
      release(List.of(state.instant()), head.state());
      throw VarveException.external(
          "Many other commits to %s passed while one was being made. Run again.", folder.name());
    }
    return head;
  }

  /** Gives up instants that can no longer win, and deletes the files of those that did not. */
  void release(List<String> instants, State latest) {
    List<String> lost = instants.stream().filter(instant -> !latest.descendsFrom(instant)).toList();
    if (!lost.isEmpty()) {
      folder.delete(
          folder.list("").keySet().stream()
              .filter(
                  path ->
                      BaseFile.Name.of(path).filter(n -> lost.contains(n.instant())).isPresent())
              .toList());
    }
    folder.delete(instants.stream().map(instant -> MetaListing.INTENTS + instant).toList());
  }

  private @Nullable State read(long number, StoredFile entry) {
    CachedState known = latest;
    if (known != null && known.entry().equals(entry)) {
      return known.state();
    }
    State state = state(number).orElse(null);
    latest = state == null ? null : new CachedState(entry, state);
    return state;
  }

  /** Publishes a commit that still needs it, and returns any foreign change. */
  private Optional<String> finish(State state, MetaListing listing) {
    Set<String> writes = new TreeSet<>(listing.writes());
    if (!writes.contains(state.instant())) {
      String intent = MetaListing.INTENTS + state.instant();
      if (!listing.intents().contains(state.instant()) && !folder.exists(intent)) {
        return Optional.of("it has been rolled back from commit " + state.instant());
      }
      if (!folder.lake().readOnly()) {
        if (glue != null && !state.isFounding()) {
          glue.publish(folder, state);
        }
        new Publisher(folder).publish(state, listing);
        folder.delete(List.of(intent));
      }
    }
    state.commits().forEach(commit -> writes.remove(commit.instant()));
    state.foreign().forEach(writes::remove);
    return writes.stream().findFirst().map(instant -> "another writer has made commit " + instant);
  }
}
