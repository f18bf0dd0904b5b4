package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.files.ResumePoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Compares a file of messages with a shorter version of it. Messages are found from the start on,
 * so only the last two can differ: one that was cut, and a key whose value had yet to come.
 */
public final class GrownMessages implements Messages {
  /** Those two, and one before them. */
  private static final int COMPARED = 3;

  /** A message, or else text that is none. */
  private record Found(long line, @Nullable Message message, String raw) {
    boolean isSame(Found other) {
      return line == other.line
          && (message == null) == (other.message == null)
          && text().equals(other.text());
    }

    boolean isEvent() {
      return message != null
          && message.value() != null
          && EventDecoder.isEvent(message.value().payload());
    }

    private String text() {
      return message == null ? raw : message.toLine();
    }
  }

  /** The last few that have been found, by number. */
  private final TreeMap<Long, Found> latest = new TreeMap<>();

  private final long most;
  private long count;
  private long firstLine;

  private GrownMessages(long most) {
    this.most = most;
  }

  public static ResumePoint resume(Path shorter, Path grown, Supplier<Stretches> stretches)
      throws IOException {
    GrownMessages old = new GrownMessages(Long.MAX_VALUE);
    MessageFile.read(shorter, old, stretches.get());
    if (old.count == 0) {
      return ResumePoint.START;
    }
    GrownMessages whole = new GrownMessages(old.count + 1);
    MessageFile.read(grown, whole, stretches.get());
    long line = old.firstDifferingLine(whole);
    List<Found> back = old.latest.values().stream().filter(found -> found.line() >= line).toList();
    return line <= old.firstLine
        ? ResumePoint.START
        : new ResumePoint(
            line, !back.isEmpty(), back.size() > 2 || back.stream().anyMatch(Found::isEvent), null);
  }

  @Override
  public void message(Message message) {
    add(new Found(message.place().offset(), message, ""));
  }

  @Override
  public void unreadable(long line, String reason, String raw) {
    add(new Found(line, null, raw));
  }

  private void add(Found found) {
    if (count < most) {
      firstLine = count == 0 ? found.line() : firstLine;
      latest.put(++count, found);
      latest.remove(count - COMPARED - 1);
    }
  }

  private long firstDifferingLine(GrownMessages whole) {
    long line = latest.lastEntry().getValue().line() + 1;
    for (long number = Math.max(1, count - COMPARED + 1); number <= count + 1; number++) {
      Found before = latest.get(number);
      Found now = whole.latest.get(number);
      if (before == null || now == null || !before.isSame(now)) {
        line = Math.min(line, before == null ? line : before.line());
        line = Math.min(line, now == null ? line : now.line());
      }
    }
    return line;
  }
}
