package dev.varve.internal.command.status;

import dev.varve.Report;
import dev.varve.Report.Activity;
import dev.varve.internal.base.util.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Bar charts over time, as inline SVG. All of a page's share one time axis. */
final class Plots {
  /** Keeps the bars of a young lake from filling the whole width. */
  private static final int LEAST_STEPS = 12;

  private static final int WIDTH = 360;
  private static final int HEIGHT = 96;

  private record Measure(
      String title,
      String style,
      Function<Activity, @Nullable Double> value,
      DoubleFunction<String> words) {}

  private static final List<Measure> MEASURES =
      List.of(
          new Measure(
              "Rows changed",
              "rows",
              step -> (double) step.rowsChanged(),
              rows -> Words.number((long) rows)),
          new Measure("Longest run", "time", Activity::seconds, Words::duration),
          new Measure("Greatest lag after a run", "lag", Activity::lagSeconds, Words::duration));

  private final long stepSeconds;
  private final long steps;
  private final Instant start;

  Plots(Report report) {
    List<Activity> all = report.activity();
    Instant first = all.isEmpty() ? report.status().at() : all.get(0).from();
    Instant last = all.isEmpty() ? first : all.get(all.size() - 1).from();
    this.stepSeconds = report.stepSeconds();
    this.steps = Math.max(LEAST_STEPS, Duration.between(first, last).toSeconds() / stepSeconds + 1);
    this.start = last.minusSeconds((steps - 1) * stepSeconds);
  }

  Html of(List<Activity> activity) {
    return activity.isEmpty()
        ? Html.of("<p class=\"quiet\">No run was recorded in this period.</p>")
        : Html.of(
            "<div class=\"plots\">%s</div>",
            Html.each(MEASURES, measure -> plot(measure, activity)));
  }

  private Html plot(Measure measure, List<Activity> activity) {
    double top =
        activity.stream()
            .map(measure.value())
            .filter(Objects::nonNull)
            .mapToDouble(value -> value)
            .max()
            .orElse(0);
    return Html.of(
        """
        <figure class="%s"><figcaption>%s<span>up to %s</span></figcaption>\
        <svg viewBox="0 0 %d %d" preserveAspectRatio="none" role="img" aria-label="%s">%s</svg>\
        <div class="axis"><span>%s</span><span>%s</span></div></figure>\
        """,
        measure.style(),
        measure.title(),
        measure.words().apply(top),
        WIDTH,
        HEIGHT,
        measure.title(),
        Html.each(activity, step -> bar(measure, step, top)),
        Words.time(start),
        Words.time(start.plusSeconds(steps * stepSeconds)));
  }

  private Html bar(Measure measure, Activity step, double top) {
    Double value = measure.value().apply(step);
    if (value == null || value == 0) {
      return Html.NONE;
    }
    double slot = (double) WIDTH / steps;
    long position = Duration.between(start, step.from()).toSeconds() / stepSeconds;
    long height = Math.max(1, Math.round(value / top * HEIGHT));
    return Html.of(
        "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"><title>%s: %s</title></rect>",
        (position + 0.1) * slot,
        HEIGHT - height,
        0.8 * slot,
        height,
        Words.time(step.from()),
        measure.words().apply(value));
  }
}
