package dev.varve.model;

import dev.varve.model.Event.Kind;
import dev.varve.model.EventSequence.Message;
import dev.varve.model.EventSequence.Step;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What mirror and history must hold once some events have been taken, as lines of text. */
final class EventModel {
  static final String[] MIRROR_COLUMNS = {"id", "name", "note"};
  static final String[] HISTORY_COLUMNS = {
    "id", "name", "note", "_valid_from", "_valid_to", "_ended_by"
  };
  private static final String NULL = "NULL";

  /** A key's name and note from some time on; null if it is gone. */
  private record Version(Instant time, String cause, @Nullable List<String> values) {}

  private final List<String> mirror = new ArrayList<>();
  private final List<String> history = new ArrayList<>();

  /** The note that each key change found under its old key. */
  private final Map<Message, String> handedOver = new HashMap<>();

  /** The events are given by origin. */
  EventModel(List<Event> events, boolean fromKafka) {
    EventSequence sequence = new EventSequence(events, new SnapshotRule(fromKafka));
    // A key only ever changes to a higher one, so old keys come first.
    events.stream()
        .flatMap(event -> List.of(event.oldId(), event.id()).stream())
        .distinct()
        .sorted()
        .forEach(id -> describe(id, lastingStates(id, sequence.stepsOf(id))));
  }

  List<String> mirror() {
    return mirror;
  }

  List<String> history() {
    return history;
  }

  /** Less the versions that ended before a horizon. */
  List<String> history(Instant horizon) {
    int column = List.of(HISTORY_COLUMNS).indexOf("_valid_to");
    return history.stream()
        .filter(
            line -> {
              String end = line.split(" \\| ", -1)[column];
              return end.equals(NULL) || !Instant.parse(end).isBefore(horizon);
            })
        .toList();
  }

  private List<Version> lastingStates(int id, List<Step> steps) {
    List<Version> states = new ArrayList<>();
    String note = NULL;
    String noteBeforeDeletes = NULL;
    for (Step step : steps) {
      Version last = states.isEmpty() ? null : states.get(states.size() - 1);
      if (step.message() == null && (last == null || last.values() == null)) {
        continue;
      }
      boolean sameTime = last != null && !step.time().isAfter(last.time());
      Instant time = sameTime ? states.remove(states.size() - 1).time() : step.time();
      // A key change looks past deletes of the old key at its own time, such as its own first copy.
      if (!sameTime || !last.cause().equals("delete")) {
        noteBeforeDeletes = note;
      }
      Version next = stateAfter(id, step.message(), time, note);
      if (step.message() != null && step.message().event().oldId() == id) {
        handedOver.put(step.message(), noteBeforeDeletes);
      }
      if (step.buried()) {
        noteBeforeDeletes = next.values() == null ? noteBeforeDeletes : next.values().get(1);
        next = new Version(time, "delete", null);
      }
      states.add(next);
      note = next.values() == null ? NULL : next.values().get(1);
    }
    return states;
  }

  private Version stateAfter(int id, @Nullable Message message, Instant time, String previousNote) {
    if (message == null) {
      return new Version(time, "imputed", null);
    }
    Event event = message.event();
    if (event.kind() == Kind.TRUNCATE) {
      return new Version(time, "truncate", null);
    }
    if (event.kind() == Kind.DELETE || event.id() != id) {
      return new Version(time, "delete", null);
    }
    String kept = event.oldId() == id ? previousNote : handedOver.get(message);
    String note = event.note().equals(Event.UNAVAILABLE) ? kept : event.note();
    return new Version(time, "update", List.of(event.name(), note));
  }

  private void describe(int id, List<Version> states) {
    Version open = null;
    for (Version state : states) {
      if (open != null && open.values().equals(state.values())) {
        continue;
      }
      if (open != null) {
        history.add(
            line(id, open) + " | " + open.time() + " | " + state.time() + " | " + state.cause());
      }
      open = state.values() == null ? null : state;
    }
    if (open != null) {
      history.add(line(id, open) + " | " + open.time() + " | NULL | NULL");
      mirror.add(line(id, open));
    }
  }

  private static String line(int id, Version version) {
    return id + " | " + String.join(" | ", version.values());
  }
}
