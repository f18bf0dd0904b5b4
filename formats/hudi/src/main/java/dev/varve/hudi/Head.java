package dev.varve.hudi;

import dev.varve.internal.base.store.StoredFile;
import java.util.List;
import java.util.Optional;

/**
 * A table's latest state, and the listing in which it was found.
 *
 * @param foreignChange how the timeline differs from what Varve has put there
 */
record Head(State state, MetaListing listing, Optional<String> foreignChange) {
  /** Another engine may have upgraded the table, which moves its timeline. */
  Shape shape() {
    return listing.hasNewTimeline() ? state.shape().with(TableVersion.NINE) : state.shape();
  }

  /** The commits that can still be read, oldest first. */
  List<State.Commit> readable() {
    return state.commits().stream()
        .filter(
            commit -> {
              StoredFile entry = listing.entries().get(commit.number());
              return commit.number() > 0 && entry != null && entry.bytes() > 0;
            })
        .toList();
  }

  /** An instant later than all that the table has. */
  String nextInstant() {
    return Instants.after(Instants.later(listing.newestInstant(), state.commit().completed()));
  }
}
