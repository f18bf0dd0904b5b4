package dev.varve.model;

import dev.varve.model.Event.Kind;
import dev.varve.model.EventSequence.Message;
import dev.varve.model.EventSequence.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Settles the changes of one key that were made while a snapshot was read. */
final class WhileRead {
  private static final Duration OVERLAP = Duration.ofMinutes(10);

  private final int id;
  private final List<Step> steps = new ArrayList<>();

  private WhileRead(int id, List<Step> all) {
    this.id = id;
    for (Step step : all) {
      if (step.message() != null || isLiveBefore(steps.size())) {
        steps.add(step);
      }
    }
  }

  static List<Step> settled(int id, List<Step> all) {
    return new WhileRead(id, all).settled();
  }

  private List<Step> settled() {
    List<Step> settled = new ArrayList<>(steps);
    List<Step> needless = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      Step reading = steps.get(i);
      int end = endOfChanges(i);
      if (end == i + 1) {
        continue;
      }
      boolean arrives = isUpsert(i + 1) && movesKey(i + 1);
      int seen = reading.message() == null ? -1 : lastSeen(i, end);
      if (seen >= 0) {
        settled.set(seen, steps.get(seen).withNote(reading.message().event().note()));
      }
      if (reading.message() == null ? !arrives : seen >= 0 && (arrives || isLiveBefore(i))) {
        needless.add(reading);
      }
    }
    settled.removeAll(needless);
    return settled;
  }

  private int endOfChanges(int reading) {
    Step row = steps.get(reading);
    int end = reading + 1;
    while (row.readUntil() != null && !row.buried() && end < steps.size()) {
      Message change = steps.get(end).message();
      if (change == null
          || !change.isChange()
          || steps.get(end).period() != row.period()
          || madeWithOthers(change).isAfter(untilFor(change, row))) {
        break;
      }
      end++;
    }
    return end;
  }

  private static Instant untilFor(Message change, Step row) {
    return row.message() == null && change.event().kind() != Kind.TRUNCATE
        ? row.readUntil().plus(OVERLAP)
        : row.readUntil();
  }

  private Instant madeWithOthers(Message change) {
    return steps.stream()
        .map(Step::message)
        .filter(other -> other != null && other.isChange() && other.time().equals(change.time()))
        .map(WhileRead::made)
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  private static Instant made(Message change) {
    Instant captured = change.event().source().captured();
    return captured != null && captured.isBefore(change.time())
        ? captured.minus(Duration.between(captured, change.time()))
        : change.time();
  }

  private int lastSeen(int reading, int end) {
    Message row = steps.get(reading).message();
    int seen = -1;
    boolean sameNote = true;
    for (int i = reading + 1; i < end; i++) {
      Message change = steps.get(i).message();
      if (!isUpsert(i) || steps.get(i).buried()) {
        sameNote = false;
        continue;
      }
      if (!change.event().note().equals(Event.UNAVAILABLE)) {
        sameNote = change.event().note().equals(row.event().note());
      } else if (movesKey(i)) {
        sameNote = !change.time().isAfter(row.time());
      }
      if (sameNote && change.event().name().equals(row.event().name()) && lasts(i)) {
        seen = i;
      }
    }
    return seen;
  }

  private boolean lasts(int step) {
    return step + 1 == steps.size()
        || steps.subList(0, step + 1).stream()
            .allMatch(earlier -> earlier.time().isBefore(steps.get(step + 1).time()));
  }

  private boolean isLiveBefore(int step) {
    return step > 0 && isUpsert(step - 1) && !steps.get(step - 1).buried();
  }

  private boolean isUpsert(int step) {
    Message message = steps.get(step).message();
    return message != null
        && message.event().id() == id
        && (message.event().kind() == Kind.UPSERT || !message.isChange());
  }

  private boolean movesKey(int step) {
    return steps.get(step).message().event().oldId() != id;
  }
}
