package dev.varve.benchmark.report;

import static dev.varve.benchmark.plan.Plans.MILLION;
import static java.util.Comparator.comparing;

import dev.varve.benchmark.data.Input;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Layout;
import dev.varve.benchmark.plan.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts the results into a page, between each {@code <!-- figures: NAME -->} and the next {@code
 * <!-- end -->}. Plots and the table of all figures go into a folder of the page's name.
 */
public final class Page {
  public static final Path MANUAL = Processes.CHECKOUT.resolve("docs/reference/benchmarks.md");

  private static final Pattern PLACE =
      Pattern.compile("(<!-- figures: (\\w+) -->\n).*?(<!-- end -->)", Pattern.DOTALL);
  private static final Shape LARGE = Shape.usual(10 * MILLION);
  private static final Set<Layout> OTHER_FORMATS =
      Set.of(Layout.DELTA, Layout.DELTA_VECTORS, Layout.HUDI);

  private final Results results;
  private final Tables tables;
  private final Path page;
  private final Path folder;

  public Page(Results results, Path page) {
    this.results = results;
    this.tables = new Tables(results);
    this.page = page;
    this.folder = folder(page);
  }

  public static Path folder(Path page) {
    return page.resolveSibling(page.getFileName().toString().replaceFirst("\\.md$", ""));
  }

  public void write() throws IOException {
    Files.createDirectories(folder);
    Files.writeString(
        folder.resolve("results.md"),
        "# All figures\n\n[Benchmarks](../%s) has the method.\n\n%s"
            .formatted(page.getFileName(), tables.costs(trial -> true)));
    Map<String, String> figures =
        Map.of(
            "targets",
            machines(Page::fromParquet) + Targets.markdown(results),
            "text",
            machines(trial -> !fromParquet(trial)) + Targets.ofText(results),
            "costs",
            tables.costs(trial -> trial.shape().equals(LARGE) && trial.job() == Job.MERGE_1),
            "plots",
            plots(),
            "times",
            tables.losses(Page::fromParquet)
                + "\n"
                + tables.times(trial -> fromParquet(trial) && !inOtherFormat(trial)),
            "formats",
            tables.timesAndBytes(this::comparesFormats));
    fill(page, figures);
  }

  /** Replaces the named figures, and leaves the others. */
  public static void fill(Path page, Map<String, String> figures) throws IOException {
    Files.writeString(
        page,
        PLACE
            .matcher(Files.readString(page))
            .replaceAll(
                place -> {
                  String figure = figures.get(place.group(2));
                  return figure == null ? "$0" : "$1\n" + Matcher.quoteReplacement(figure) + "\n$3";
                }));
  }

  private String machines(Predicate<Trial> chosen) {
    return Machine.measuredOn(
        results.all().stream().filter(result -> chosen.test(result.trial())).map(Result::machine));
  }

  private static boolean fromParquet(Trial trial) {
    return trial.shape().input() == Input.PARQUET;
  }

  private static boolean inOtherFormat(Trial trial) {
    return OTHER_FORMATS.contains(trial.contender().layout());
  }

  private boolean comparesFormats(Trial trial) {
    boolean beside = List.of(Contender.VARVE, Contender.SPARK_WARM).contains(trial.contender());
    return inOtherFormat(trial)
        || (beside && results.of(trial.by(Contender.varve(Layout.DELTA))).isPresent());
  }

  private String plots() throws IOException {
    StringBuilder links = new StringBuilder();
    for (Shape shape : List.of(LARGE, Shape.usual(MILLION))) {
      List<Result> onePercent =
          timed(shape, trial -> trial.job() == Job.MERGE_1).stream()
              .sorted(comparing((Result each) -> each.trial().output()).thenComparing(Result::wall))
              .toList();
      links.append(
          plot(
              "1% merge, " + shape.size() + " rows",
              onePercent,
              trial -> trial.contender().title(),
              trial -> trial.output().id()));
    }
    List<Contender> warm = List.of(Contender.VARVE, Contender.SPARK_WARM, Contender.TRINO);
    List<Result> merges =
        timed(LARGE, trial -> Job.MERGES.contains(trial.job()) && warm.contains(trial.contender()));
    return links
        + plot(
            "Merges, " + LARGE.size() + " rows",
            merges,
            Trial::task,
            trial -> trial.contender().title());
  }

  private List<Result> timed(Shape shape, Predicate<Trial> chosen) {
    return results.all().stream()
        .filter(result -> result.counts() && result.trial().shape().equals(shape))
        .filter(result -> chosen.test(result.trial()))
        .sorted(comparing(Result::trial, Tables.ORDER))
        .toList();
  }

  private String plot(
      String title,
      List<Result> bars,
      Function<Trial, String> group,
      Function<Trial, String> series)
      throws IOException {
    String name =
        title.toLowerCase(Locale.ROOT).replace("%", " percent").replaceAll("\\W+", "-") + ".svg";
    return Plots.bars(title, bars, group, series, folder.resolve(name))
        ? "![%s](%s/%s)\n".formatted(title, folder.getFileName(), name)
        : "";
  }
}
