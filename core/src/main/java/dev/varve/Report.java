package dev.varve;

import dev.varve.internal.command.status.ReportPage;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A status, with the runs that led to it. Time is cut into equal steps, of which only those with a
 * recorded run are listed.
 *
 * @param activity of all the tables together
 */
public record Report(
    Status status,
    long stepSeconds,
    List<Activity> activity,
    Map<String, List<Activity>> activityByTable) {
  public Report {
    activity = List.copyOf(activity);
    activityByTable = Collections.unmodifiableMap(new TreeMap<>(activityByTable));
  }

  /**
   * The runs that finished within one step.
   *
   * @param rowsChanged keys inserted, updated or deleted
   * @param seconds of the longest run
   * @param lagSeconds the greatest at the end of a run; null if none took a dated change
   */
  public record Activity(
      Instant from, long runs, long rowsChanged, double seconds, @Nullable Double lagSeconds) {}

  /** One page that needs no other file, and no network. */
  public String html() {
    return ReportPage.of(this);
  }
}
