package dev.varve.benchmark.plan;

import static dev.varve.benchmark.plan.Contender.FLOOR;
import static dev.varve.benchmark.plan.Contender.FLOOR_COLD;
import static dev.varve.benchmark.plan.Contender.SPARK_COLD;
import static dev.varve.benchmark.plan.Contender.SPARK_WARM;
import static dev.varve.benchmark.plan.Contender.TRINO;
import static dev.varve.benchmark.plan.Contender.VARVE;
import static dev.varve.benchmark.plan.Contender.VARVE_DECLARED;
import static dev.varve.benchmark.plan.Contender.VARVE_IN_4GB;
import static dev.varve.benchmark.plan.Contender.VARVE_THREE_TABLES;

import dev.varve.benchmark.data.Input;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.plan.Contender.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The plans that the command line can name. Each has its most important trials first. */
public final class Plans {
  public static final long MILLION = 1_000_000;

  private static final List<Output> MIRROR = List.of(Output.MIRROR);
  private static final List<Output> HISTORY = List.of(Output.HISTORY);
  private static final List<Output> BOTH = List.of(Output.values());

  private static final List<Job> ONE_PERCENT = List.of(Job.MERGE_1);
  private static final List<Job> LOAD_AND_MERGE = List.of(Job.LOAD, Job.MERGE_1);
  private static final List<Job> WRITES =
      Stream.of(Job.values())
          .filter(job -> job != Job.HUNDRED && job != Job.MERGE_1_FROM_PARQUET && !job.onlyReads())
          .toList();

  private static final List<Contender> MAIN = List.of(VARVE, SPARK_WARM, TRINO);
  private static final List<Contender> MAIN_AND_BOUNDS =
      List.of(VARVE, VARVE_THREE_TABLES, FLOOR, SPARK_WARM, TRINO);
  private static final List<Contender> VARVE_FORMATS =
      Stream.of(Layout.DELTA, Layout.DELTA_VECTORS, Layout.HUDI).map(Contender::varve).toList();
  private static final Contender SPARK_REWRITE = Contender.spark(Layout.ICEBERG_REWRITE);
  private static final List<Contender> OTHER_SPARKS =
      Stream.of(
              Layout.ICEBERG_REWRITE,
              Layout.PARQUET,
              Layout.DELTA_VECTORS,
              Layout.DELTA,
              Layout.HUDI)
          .map(Contender::spark)
          .toList();

  private Plans() {}

  public static Plan named(String name) {
    return switch (name) {
      case "quick" -> quick();
      case "targets" -> targets();
      case "peers" -> peers();
      case "shapes" -> shapes();
      case "standard" -> targets().then(peers()).then(shapes());
      case "heavy" ->
          new Plan().add(1, Shape.usual(10 * MILLION), MAIN, BOTH, List.of(Job.MERGE_99));
      case "text" -> text();
      case "matrix" -> matrix();
      case "huge" -> growth(100 * MILLION).then(hundred(100 * MILLION));
      case "full" -> full();
      default ->
          throw new IllegalArgumentException(
              "No plan '%s'. Choose from quick, standard, targets, peers, shapes, heavy, text, matrix, huge and full."
                  .formatted(name));
    };
  }

  /** One job of --jobs, beside Spark's whole process where Spark can do it. */
  public static Plan single(String name, Layout layout) {
    Contender varve = Contender.varve(layout);
    List<Contender> pair = List.of(varve, Contender.spark(layout).in(Mode.COLD));
    List<Contender> threeTables = List.of(varve.in(Mode.THREE_TABLES));
    Shape shape = Shape.usual(10 * MILLION);
    return switch (name) {
      case "load" -> new Plan().add(3, shape, pair, MIRROR, List.of(Job.LOAD));
      case "mirror" -> new Plan().add(3, shape, pair, MIRROR, ONE_PERCENT);
      case "history" -> new Plan().add(3, shape, pair, HISTORY, ONE_PERCENT);
      case "default" -> new Plan().add(3, shape, threeTables, MIRROR, LOAD_AND_MERGE);
      case "explain" -> new Plan().add(3, shape, threeTables, MIRROR, List.of(Job.EXPLAIN));
      case "memory" ->
          new Plan()
              .add(
                  3,
                  Shape.usual(50 * MILLION),
                  List.of(varve.in(Mode.WITHIN_2GB)),
                  MIRROR,
                  List.of(Job.LOAD, Job.MERGE_1, Job.RELOAD));
      default ->
          throw new IllegalArgumentException(
              "No job '%s'. Choose from load, mirror, history, default, explain and memory."
                  .formatted(name));
    };
  }

  private static Plan quick() {
    Shape shape = Shape.usual(100_000);
    return new Plan()
        .add(1, shape, MAIN_AND_BOUNDS, BOTH, LOAD_AND_MERGE)
        .add(1, shape, List.of(SPARK_COLD), MIRROR, ONE_PERCENT);
  }

  private static Plan targets() {
    Shape shape = Shape.usual(10 * MILLION);
    List<Job> merges = List.of(Job.MERGE_0_1, Job.MERGE_1, Job.MERGE_10);
    return new Plan()
        .add(3, shape, List.of(VARVE, SPARK_COLD), MIRROR, LOAD_AND_MERGE)
        .add(3, shape, List.of(VARVE, SPARK_COLD), HISTORY, ONE_PERCENT)
        .add(1, shape, MAIN, MIRROR, List.of(Job.LOAD))
        .add(3, shape, MAIN, BOTH, merges)
        .add(1, shape, MAIN_AND_BOUNDS, MIRROR, LOAD_AND_MERGE)
        .add(1, shape, List.of(FLOOR), HISTORY, ONE_PERCENT)
        .then(hundred(MILLION))
        .then(hundred(10 * MILLION))
        .then(growth(MILLION))
        .then(growth(10 * MILLION));
  }

  /** One input after another, so that its files stay in the page cache. */
  private static Plan text() {
    Shape shape = Shape.usual(10 * MILLION);
    List<Job> merges = List.of(Job.MERGE_1, Job.MERGE_1_FROM_PARQUET);
    return csvLoad(shape.from(Input.CSV), List.of(VARVE, VARVE_DECLARED))
        .add(5, shape.from(Input.CSV), List.of(VARVE_DECLARED), MIRROR, merges)
        .add(
            3,
            shape.from(Input.DEBEZIUM),
            List.of(VARVE, FLOOR_COLD, FLOOR),
            MIRROR,
            List.of(Job.LOAD))
        .then(csvLoad(shape.from(Input.CSV_ONE_FILE), List.of(VARVE)))
        .then(csvLoad(shape.from(Input.CSV_NO_HEADER), List.of(VARVE_DECLARED)))
        .then(csvLoad(shape.from(Input.CSV_GZIP), List.of(VARVE_DECLARED)));
  }

  private static Plan csvLoad(Shape shape, List<Contender> varves) {
    return new Plan()
        .add(3, shape, varves, MIRROR, List.of(Job.LOAD))
        .add(3, shape, List.of(FLOOR_COLD), MIRROR, List.of(Job.LOAD))
        .add(1, shape, List.of(SPARK_COLD), MIRROR, List.of(Job.LOAD));
  }

  private static Plan hundred(long rows) {
    return new Plan().add(3, Shape.ascending(rows), List.of(VARVE), MIRROR, List.of(Job.HUNDRED));
  }

  private static Plan growth(long rows) {
    return new Plan().add(1, Shape.usual(rows), List.of(VARVE_IN_4GB), MIRROR, LOAD_AND_MERGE);
  }

  /** Most of the other peers rewrite the whole table for any merge, so they get fewer of them. */
  private static Plan peers() {
    Shape shape = Shape.usual(MILLION);
    List<Job> historyJobs =
        List.of(
            Job.LOAD,
            Job.MERGE_0_1,
            Job.MERGE_1,
            Job.MERGE_10,
            Job.MERGE_99,
            Job.BATCHES,
            Job.RELOAD);
    List<Job> formatJobs = List.of(Job.LOAD, Job.MERGE_1, Job.MERGE_99);
    return new Plan()
        .add(1, shape, MAIN_AND_BOUNDS, MIRROR, WRITES)
        .add(3, shape, MAIN, MIRROR, Job.QUERIES)
        .add(1, shape, MAIN_AND_BOUNDS, HISTORY, historyJobs)
        .then(eachOf(VARVE_FORMATS, formatJobs))
        .then(eachOf(OTHER_SPARKS, formatJobs))
        .add(1, shape, List.of(SPARK_COLD, SPARK_REWRITE.in(Mode.COLD)), BOTH, ONE_PERCENT);
  }

  /** One contender after another, so that few sessions are open at once. */
  private static Plan eachOf(List<Contender> contenders, List<Job> jobs) {
    Shape shape = Shape.usual(MILLION);
    Plan plan = new Plan();
    for (Contender contender : contenders) {
      plan.add(1, shape, List.of(contender), MIRROR, jobs)
          .add(3, shape, List.of(contender), MIRROR, List.of(Job.AGGREGATE))
          .add(1, shape, List.of(contender), HISTORY, ONE_PERCENT);
    }
    return plan;
  }

  private static Plan matrix() {
    return eachOf(VARVE_FORMATS, WRITES).then(eachOf(OTHER_SPARKS, WRITES));
  }

  private static Plan shapes() {
    return new Plan()
        .add(3, Shape.usual(1000), MAIN_AND_BOUNDS, MIRROR, LOAD_AND_MERGE)
        .add(1, Shape.usual(1000), List.of(SPARK_COLD), MIRROR, ONE_PERCENT)
        .add(1, Shape.storeSales(MILLION), MAIN, HISTORY, LOAD_AND_MERGE)
        .add(1, Shape.ascending(MILLION), MAIN, MIRROR, List.of(Job.LOAD, Job.MERGE_1, Job.HUNDRED))
        .add(1, new Shape(MILLION, 10, Shape.Kind.MD5), MAIN, MIRROR, LOAD_AND_MERGE)
        .add(1, new Shape(MILLION, 100, Shape.Kind.MD5), MAIN, MIRROR, LOAD_AND_MERGE);
  }

  private static Plan full() {
    List<Contender> everyone = new ArrayList<>(MAIN_AND_BOUNDS);
    everyone.addAll(List.of(SPARK_COLD, SPARK_REWRITE.in(Mode.COLD)));
    everyone.addAll(VARVE_FORMATS);
    everyone.addAll(OTHER_SPARKS);
    Plan plan = named("standard").then(named("heavy")).then(named("huge")).then(text());
    for (long rows : List.of(1000L, MILLION, 10 * MILLION)) {
      plan.add(3, Shape.usual(rows), everyone, BOTH, WRITES)
          .add(3, Shape.usual(rows), everyone, MIRROR, Job.QUERIES)
          .add(3, Shape.storeSales(rows), everyone, HISTORY, LOAD_AND_MERGE)
          .add(
              3, Shape.ascending(rows), everyone, BOTH, List.of(Job.LOAD, Job.MERGE_1, Job.HUNDRED))
          .add(3, new Shape(rows, 10, Shape.Kind.MD5), everyone, BOTH, LOAD_AND_MERGE)
          .add(3, new Shape(rows, 100, Shape.Kind.MD5), everyone, BOTH, LOAD_AND_MERGE);
    }
    return plan.add(
        1, Shape.usual(100 * MILLION), List.of(VARVE, SPARK_COLD, TRINO), BOTH, LOAD_AND_MERGE);
  }
}
