package dev.varve.benchmark.report;

import static dev.varve.benchmark.report.Markdown.format;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Trial;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Results as Markdown tables. */
public final class Tables {
  private static final double MEGABYTE = 1 << 20;

  private static final Comparator<Contender> CONTENDER_ORDER =
      comparing(Contender::program).thenComparing(Contender::layout).thenComparing(Contender::mode);

  static final Comparator<Trial> ORDER =
      comparing(Trial::output)
          .thenComparing(Trial::job)
          .thenComparing(Trial::contender, CONTENDER_ORDER);

  private final Results results;

  public Tables(Results results) {
    this.results = results;
  }

  /** Every figure of the chosen trials, in a table for each source table. */
  public String costs(Predicate<Trial> chosen) {
    List<String> header =
        List.of(
            "Job",
            "Engine",
            "Runs",
            "Wall (s)",
            "Wall / Varve's",
            "CPU (s)",
            "Peak RSS (MB)",
            "Written (MB)",
            "$ for 1,000");
    return byShape(
        chosen, trials -> Markdown.table(2, header, trials.stream().map(this::costRow).toList()));
  }

  private List<String> costRow(Trial trial) {
    Result result = results.of(trial).orElseThrow();
    List<String> row = new ArrayList<>(List.of(trial.task(), trial.contender().title()));
    row.addAll(List.of(Integer.toString(result.runs().size()), wall(trial)));
    if (!result.counts()) {
      row.addAll(Collections.nCopies(5, ""));
      return row;
    }
    Measurement median = result.median();
    row.add(varve(trial).map(own -> format("%.2f", result.wall() / own.wall())).orElse(""));
    row.add(format("%.2f", median.cpuSeconds()));
    row.add(format("%,.0f", median.peakRssBytes() / MEGABYTE));
    row.add(format("%,.1f", median.bytesWritten() / MEGABYTE));
    row.add(format("%.3f", 1000 * Prices.dollars(result)));
    return row;
  }

  /** Seconds, with a row for each job and a column for each contender. */
  String times(Predicate<Trial> chosen) {
    return byShape(chosen, trials -> matrix(trials, this::wall));
  }

  /** The same, with the megabytes written. */
  String timesAndBytes(Predicate<Trial> chosen) {
    return byShape(chosen, trials -> matrix(trials, trial -> wall(trial) + written(trial)));
  }

  /** How often a peer was faster than Varve, among the chosen trials. */
  String losses(Predicate<Trial> chosen) {
    List<Result> among = results.all().stream().filter(each -> chosen.test(each.trial())).toList();
    List<Result> contests =
        among.stream()
            .filter(result -> result.counts() && result.trial().contender().rivals())
            .filter(result -> varve(result.trial()).isPresent())
            .toList();
    return format(
        "A peer was faster than Varve in **%d of %d** comparisons; those times are bold. Trials"
            + " that failed: %d.%n",
        contests.stream().filter(this::beatsVarve).count(),
        contests.size(),
        among.stream().filter(result -> !result.counts()).count());
  }

  private String byShape(Predicate<Trial> chosen, Function<List<Trial>, String> table) {
    Map<Shape, List<Trial>> shapes =
        results.all().stream()
            .map(Result::trial)
            .filter(chosen)
            .sorted(ORDER)
            .collect(groupingBy(Trial::shape));
    return shapes.entrySet().stream()
        .sorted(
            Map.Entry.comparingByKey(
                comparing(Shape::input)
                    .thenComparing(Shape::kind)
                    .thenComparing(Shape::columns)
                    .thenComparing(Shape::rows)))
        .map(shape -> shape.getKey().title() + ":\n\n" + table.apply(shape.getValue()))
        .collect(joining("\n"));
  }

  private String matrix(List<Trial> trials, Function<Trial, String> cell) {
    List<Contender> contenders =
        trials.stream().map(Trial::contender).distinct().sorted(CONTENDER_ORDER).toList();
    List<List<String>> rows = new ArrayList<>();
    for (Trial task : trials.stream().map(trial -> trial.by(Contender.VARVE)).distinct().toList()) {
      List<String> row = new ArrayList<>(List.of(task.task()));
      contenders.forEach(contender -> row.add(cell.apply(task.by(contender))));
      rows.add(row);
    }
    List<String> header = new ArrayList<>(List.of("Job"));
    contenders.forEach(contender -> header.add(contender.title()));
    return Markdown.table(1, header, rows);
  }

  private String wall(Trial trial) {
    return results
        .of(trial)
        .map(result -> beatsVarve(result) ? "**" + result.seconds() + "**" : result.seconds())
        .orElse("");
  }

  private String written(Trial trial) {
    return results
        .timed(trial)
        .filter(result -> !trial.job().onlyReads())
        .map(result -> format(" (%,.0f)", result.median().bytesWritten() / MEGABYTE))
        .orElse("");
  }

  private boolean beatsVarve(Result result) {
    return result.counts()
        && result.trial().contender().rivals()
        && varve(result.trial()).filter(own -> result.wall() < own.wall()).isPresent();
  }

  /**
   * Varve with one output: in the trial's own format if it was timed there, else in Iceberg. It is
   * told the types only where it was not timed without.
   */
  private Optional<Result> varve(Trial trial) {
    return results
        .timed(trial.by(Contender.varve(trial.contender().layout())))
        .or(() -> results.timed(trial.by(Contender.VARVE)))
        .or(() -> results.timed(trial.by(Contender.VARVE_DECLARED)));
  }
}
