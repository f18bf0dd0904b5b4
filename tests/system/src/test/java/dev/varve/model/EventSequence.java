package dev.varve.model;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.model.Event.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts the events that bear on a key in the order in which they count. */
final class EventSequence {
  private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

  /**
   * @param message null where a whole snapshot lacks the key
   * @param buried whether a tombstone follows it
   * @param readUntil until when a change counts as made while its snapshot was read
   */
  record Step(
      Instant time,
      @Nullable Message message,
      boolean buried,
      int period,
      @Nullable Instant readUntil) {
    Step withNote(String note) {
      Event old = message.event();
      Event event = new Event(old.kind(), old.id(), old.oldId(), old.name(), note, old.source());
      return new Step(time, new Message(event, message.origin()), buried, period, readUntil);
    }
  }

  /** An event, and its place among all by origin. */
  record Message(Event event, int origin) {
    Instant time() {
      return event.source().time();
    }

    @Nullable Long position() {
      return event.source().position();
    }

    boolean isChange() {
      return event.kind() != Kind.SNAPSHOT_ROW;
    }

    /** Null unless it is a row of an initial or blocking snapshot. */
    @Nullable Instant readUntil() {
      Instant captured = event.source().captured();
      return event.source().snapshot() == 0
          ? null
          : captured != null && captured.isAfter(time()) ? captured : time();
    }

    boolean names(int id) {
      return event.id() == id || event.oldId() == id;
    }

    boolean restartsAfter(Message previous, Instant itsTime) {
      return !isChange()
          || position() == null
          || !event.source().server().equals(previous.event().source().server())
          || time().isAfter(itsTime.plus(LONGEST_PAUSE));
    }
  }

  private record WholeSnapshot(Instant time, List<Message> rows) {
    Instant end() {
      return rows.stream().map(Message::readUntil).max(naturalOrder()).orElseThrow();
    }

    /** Its first row, in the place of the one that was sent first. */
    Message start() {
      Message first =
          rows.stream()
              .filter(row -> row.event().source().marker().equals("first"))
              .findFirst()
              .orElseThrow();
      return new Message(first.event(), rows.get(0).origin());
    }
  }

  private static final Comparator<Message> BY_POSITION =
      comparing(Message::isChange).thenComparing(Message::position, nullsFirst(naturalOrder()));

  private final List<Message> messages;
  private final List<WholeSnapshot> loads;
  private final SnapshotRule rule;

  /** The events are given by origin. */
  EventSequence(List<Event> events, SnapshotRule rule) {
    this.rule = rule;
    messages =
        IntStream.range(0, events.size()).mapToObj(i -> new Message(events.get(i), i)).toList();
    loads =
        messages.stream()
            .collect(groupingBy(message -> message.event().source().snapshot()))
            .values()
            .stream()
            .filter(rows -> hasMarker(rows, "first") && hasMarker(rows, "last"))
            .map(
                rows ->
                    new WholeSnapshot(
                        rows.stream().map(Message::time).min(naturalOrder()).orElseThrow(), rows))
            .sorted(comparing(WholeSnapshot::time))
            .toList();
  }

  List<Step> stepsOf(int id) {
    List<Step> steps = new ArrayList<>();
    for (int period = 0; period <= loads.size(); period++) {
      if (period > 0) {
        WholeSnapshot load = loads.get(period - 1);
        Optional<Message> row = load.rows().stream().filter(found -> found.names(id)).findFirst();
        steps.add(
            new Step(
                load.time(),
                row.orElse(null),
                row.isPresent() && isBuried(row.get(), id),
                period,
                row.map(Message::readUntil).orElse(load.end())));
      }
      for (Message change : inOrder(changesOf(id, period))) {
        steps.add(
            new Step(change.time(), change, isBuried(change, id), period, change.readUntil()));
      }
    }
    return WhileRead.settled(id, dated(steps));
  }

  /** What a snapshot states is no later than the changes after it. */
  private static List<Step> dated(List<Step> steps) {
    Instant nextChange = Instant.MAX;
    for (int i = steps.size() - 1; i >= 0; i--) {
      Step step = steps.get(i);
      Instant earlier = Collections.min(List.of(nextChange, step.time()));
      if (step.message() != null && step.message().isChange()) {
        nextChange = earlier;
      } else {
        steps.set(
            i, new Step(earlier, step.message(), step.buried(), step.period(), step.readUntil()));
      }
    }
    return steps;
  }

  private List<Message> changesOf(int id, int period) {
    return messages.stream()
        .filter(message -> message.names(id) || message.event().kind() == Kind.TRUNCATE)
        .filter(message -> message.event().kind() != Kind.TOMBSTONE)
        .filter(message -> loads.stream().noneMatch(load -> load.rows().contains(message)))
        .filter(message -> periodOf(message) == period)
        .toList();
  }

  private long periodOf(Message change) {
    int period = loads.size();
    while (period > 0 && !rule.isAfter(change, loads.get(period - 1).start())) {
      period--;
    }
    return period;
  }

  /**
   * The time by which a message is sorted. A snapshot's row goes between the changes before it and
   * those after it.
   */
  private Instant sortingTime(Message message, List<Message> all) {
    if (message.isChange()) {
      return message.time();
    }
    Map<Boolean, List<Message>> after =
        all.stream()
            .filter(Message::isChange)
            .collect(Collectors.partitioningBy(change -> rule.isAfter(change, message)));
    Instant raised =
        after.get(false).stream()
            .map(change -> change.time().plusNanos(1000))
            .reduce(message.time(), BinaryOperator.maxBy(naturalOrder()));
    return after.get(true).stream()
        .map(Message::time)
        .reduce(raised, BinaryOperator.minBy(naturalOrder()));
  }

  /** Restarts are found going by time. Between two of them, positions decide. */
  private List<Message> inOrder(List<Message> changes) {
    Function<Message, Instant> time = message -> sortingTime(message, changes);
    List<List<Message>> stretches = new ArrayList<>();
    Message previous = null;
    for (Message change :
        changes.stream().sorted(comparing(time).thenComparing(BY_POSITION)).toList()) {
      if (previous == null || change.restartsAfter(previous, time.apply(previous))) {
        stretches.add(new ArrayList<>());
      }
      stretches.get(stretches.size() - 1).add(change);
      previous = change;
    }
    return stretches.stream().flatMap(stretch -> stretch.stream().sorted(BY_POSITION)).toList();
  }

  private boolean isBuried(Message message, int id) {
    return message.names(id)
        && messages.stream()
            .skip(message.origin() + 1)
            .filter(later -> later.names(id))
            .limit(1)
            .anyMatch(next -> next.event().kind() == Kind.TOMBSTONE);
  }

  private static boolean hasMarker(List<Message> rows, String marker) {
    return rows.stream().anyMatch(row -> row.event().source().marker().equals(marker));
  }
}
