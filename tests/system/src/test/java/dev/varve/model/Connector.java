package dev.varve.model;

import dev.varve.model.Event.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes up what Debezium sends of a small table, with some of the troubles that it can have. */
final class Connector {
  enum Trouble {
    CLOCK_STEPS_BACK,
    POSITION_RESTARTS,
    POSITION_MISSING,
    SERVER_CHANGES,
    LONG_PAUSES,
    SNAPSHOTS,
    INCREMENTAL_SNAPSHOTS,
    TRUNCATES,
    TOMBSTONES,
    UNAVAILABLE_VALUES,
    KEY_CHANGES
  }

  /** With few rows to a task, the long one has the fold carry references in place of values. */
  private static final List<String> NOTES = List.of("x", "y", "z".repeat(1000));

  private final Dice dice;
  private final Set<Trouble> troubles = EnumSet.noneOf(Trouble.class);
  private final List<Event> events = new ArrayList<>();
  private final List<Integer> ids = new ArrayList<>(List.of(1, 2, 3));
  private Instant clock = Instant.parse("2024-03-01T00:00:00Z");
  private long position = 980;
  private int server;
  private int snapshots;

  Connector(Dice dice) {
    this.dice = dice;
    for (Trouble trouble : Trouble.values()) {
      if (dice.chance(45)) {
        troubles.add(trouble);
      }
    }
    events.add(row(Kind.UPSERT, 1, 1, source()));
    for (int steps = dice.between(10, 30); steps > 0; steps--) {
      advance();
      act();
    }
  }

  Set<Trouble> troubles() {
    return troubles;
  }

  /** The connector's clock never steps back, but may be ahead of the source's. */
  List<Event> events(Duration ahead, boolean captureTimes) {
    List<Event> made = new ArrayList<>();
    Instant now = Instant.EPOCH;
    for (Event event : events) {
      now = Collections.max(List.of(now, event.source().time())).plusNanos(1000);
      made.add(event.onClock(ahead, captureTimes ? now : null));
    }
    return made;
  }

  private void advance() {
    clock = clock.plusMillis(dice.pick(List.of(0, 1, 400, 1000, 90_000)));
    position += dice.between(1, 9);
    if (meets(Trouble.CLOCK_STEPS_BACK, 20)) {
      clock = clock.minusMillis(dice.between(1, 100_000));
    }
    if (meets(Trouble.LONG_PAUSES, 12)) {
      clock = clock.plus(Duration.ofMinutes(dice.pick(List.of(59, 60, 61, 200))));
    }
    if (meets(Trouble.SERVER_CHANGES, 10)) {
      server = 1 - server;
    }
    if (meets(Trouble.POSITION_RESTARTS, 15)) {
      position = dice.between(1, 1000);
    }
  }

  private void act() {
    int id = dice.pick(ids);
    if (meets(Trouble.SNAPSHOTS, 12)) {
      takeSnapshot();
    } else if (meets(Trouble.INCREMENTAL_SNAPSHOTS, 12)) {
      events.add(row(Kind.SNAPSHOT_ROW, id, id, source(null, 0, "incremental")));
    } else if (meets(Trouble.TRUNCATES, 8)) {
      events.add(Event.withoutRow(Kind.TRUNCATE, 0, source()));
    } else if (meets(Trouble.TOMBSTONES, 12)) {
      events.add(Event.withoutRow(Kind.TOMBSTONE, id, source()));
    } else if (meets(Trouble.KEY_CHANGES, 12)) {
      ids.add(ids.size() + 1);
      events.add(row(Kind.UPSERT, ids.size(), id, source()));
    } else if (dice.chance(15)) {
      events.add(Event.withoutRow(Kind.DELETE, id, source()));
      if (meets(Trouble.TOMBSTONES, 80)) {
        events.add(Event.withoutRow(Kind.TOMBSTONE, id, source()));
      }
    } else {
      events.add(row(Kind.UPSERT, id, id, source()));
    }
  }

  /** Some are broken off before their last row. */
  private void takeSnapshot() {
    snapshots++;
    clock = clock.plus(Duration.ofMinutes(20));
    List<Integer> found = dice.shuffled(ids).subList(0, dice.between(2, ids.size()));
    boolean whole = dice.chance(75);
    for (int i = 0; i < found.size(); i++) {
      String marker = i == 0 ? "first" : whole && i == found.size() - 1 ? "last" : "true";
      events.add(
          row(Kind.SNAPSHOT_ROW, found.get(i), found.get(i), source(position, snapshots, marker)));
      clock = clock.plusMillis(dice.pick(List.of(0, 0, 700)));
    }
  }

  private Event row(Kind kind, int id, int oldId, Event.Source source) {
    boolean unavailable = kind == Kind.UPSERT && meets(Trouble.UNAVAILABLE_VALUES, 45);
    String note = unavailable ? Event.UNAVAILABLE : dice.pick(NOTES);
    return new Event(kind, id, oldId, dice.pick(List.of("a", "b", "c")), note, source);
  }

  private Event.Source source() {
    return source(meets(Trouble.POSITION_MISSING, 15) ? null : position, 0, "false");
  }

  private Event.Source source(@Nullable Long at, int snapshot, String marker) {
    return new Event.Source(Integer.toString(server + 1), clock, at, snapshot, marker, null);
  }

  private boolean meets(Trouble trouble, int percent) {
    return troubles.contains(trouble) && dice.chance(percent);
  }
}
