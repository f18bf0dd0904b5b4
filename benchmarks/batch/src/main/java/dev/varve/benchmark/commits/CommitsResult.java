package dev.varve.benchmark.commits;

import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Measurement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * What many small commits cost.
 *
 * @param mostFiles the greatest number of live files that each table had after any run
 * @param bytesChanged the changed rows, at the size of a row in the freshly loaded mirror
 */
public record CommitsResult(
    List<Measurement> runs, List<Scan> scans, Map<String, Long> mostFiles, long bytesChanged) {
  private static final double MOST_SLOWDOWN = 1.5;
  private static final int FILE_LIMIT = 25;

  /** Seconds for a query of a table, of its fresh copy, and of no table at all. */
  record Scan(Output output, double worn, double fresh, double startUp) {}

  private record Figure(String name, String value, boolean missed) {}

  public String markdown() {
    return figures().stream()
        .map(
            figure ->
                "| %s | %s%s |\n"
                    .formatted(figure.name(), figure.value(), figure.missed() ? " (missed)" : ""))
        .collect(Collectors.joining("", "| Figure | Value |\n|---|--:|\n", ""));
  }

  public void requireTargetsMet() {
    List<String> missed = figures().stream().filter(Figure::missed).map(Figure::name).toList();
    if (!missed.isEmpty()) {
      throw new BenchmarkFailure("Missed the target for: " + String.join("; ", missed) + ".");
    }
  }

  private List<Figure> figures() {
    int tenth = runs.size() / 10;
    List<Figure> figures = new ArrayList<>();
    List<Measurement> last = runs.subList(runs.size() - tenth, runs.size());
    figures.addAll(
        slowdown("last %1$d / first %1$d".formatted(tenth), last, runs.subList(0, tenth)));
    // The first commits also warm up the JVM, which flatters the ratio.
    figures.addAll(
        slowdown("last %1$d / second %1$d".formatted(tenth), last, runs.subList(tenth, 2 * tenth)));
    for (Scan scan : scans) {
      String name = "Scan of the " + scan.output().id() + " / of a fresh copy";
      figures.add(ratio(name, scan.worn(), scan.fresh()));
      figures.add(
          ratio(
              name + ", less start-up",
              scan.worn() - scan.startUp(),
              scan.fresh() - scan.startUp()));
    }
    mostFiles.forEach(
        (table, files) ->
            figures.add(
                new Figure("Most live files in " + table, files.toString(), files >= FILE_LIMIT)));
    long written = runs.stream().mapToLong(Measurement::bytesWritten).sum();
    figures.add(
        new Figure(
            "Bytes written to all tables, with metadata / bytes changed",
            String.format(
                Locale.ROOT,
                "%,d / %,d = %.0f",
                written,
                bytesChanged,
                (double) written / bytesChanged),
            false));
    return figures;
  }

  private static Figure ratio(String name, double seconds, double baseline) {
    return new Figure(
        name,
        String.format(Locale.ROOT, "%.2f s / %.2f s = %.2f", seconds, baseline, seconds / baseline),
        seconds > MOST_SLOWDOWN * baseline);
  }

  private static List<Figure> slowdown(
      String name, List<Measurement> late, List<Measurement> early) {
    return List.of(
        ratio(
            "Mean commit, " + name,
            mean(late, Measurement::wallSeconds),
            mean(early, Measurement::wallSeconds)),
        ratio(
            "Mean commit's CPU, " + name,
            mean(late, Measurement::cpuSeconds),
            mean(early, Measurement::cpuSeconds)));
  }

  private static double mean(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
    return runs.stream().mapToDouble(figure).average().orElseThrow();
  }
}
