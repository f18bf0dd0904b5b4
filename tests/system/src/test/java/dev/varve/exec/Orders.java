package dev.varve.exec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RunReport;
import dev.varve.internal.exec.Stage;
import dev.varve.testing.Pipeline;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table whose rows are known by their numbers, in CSV files of {@link #FILE_ROWS} rows. */
record Orders(Pipeline pipeline, IntFunction<String> key) {
  static final int FILE_ROWS = 1000;
  static final String TABLE = "main.orders";
  static final IntFunction<String> RANDOM =
      n -> UUID.nameUUIDFromBytes(("" + n).getBytes(UTF_8)).toString();

  void load(int rows) {
    for (int part = 0; part * FILE_ROWS < rows; part++) {
      pipeline.write(
          "orders/LOAD%08X.csv".formatted(part + 1),
          IntStream.range(part * FILE_ROWS, (part + 1) * FILE_ROWS)
              .mapToObj(n -> "2024-03-01 00:00:00,%s,%d,0\n".formatted(key.apply(n), n))
              .collect(joining("", "at,id,n,day\n", "")));
    }
  }

  /** Sets {@code day} in some rows, a millisecond apart on that day of March. */
  void change(int day, IntStream numbers) {
    List<Integer> all = numbers.boxed().toList();
    Instant start = Instant.parse("2024-03-%02dT00:00:00Z".formatted(day));
    for (int from = 0; from < all.size(); from += FILE_ROWS) {
      pipeline.write(
          "orders/changes-%d-%d.csv".formatted(day, from),
          IntStream.range(from, Math.min(all.size(), from + FILE_ROWS))
              .mapToObj(
                  i ->
                      "U,%s,%s,%d,%d\n"
                          .formatted(start.plusMillis(i), key.apply(all.get(i)), i, day))
              .collect(joining("", "Op,at,id,n,day\n", "")));
    }
  }

  /** The stages that the run took. */
  List<Stage> run() {
    Collection<Stage> stages = StandInCluster.watch(pipeline.lakeFolder());
    RunReport report = pipeline.run();
    assertThat(report.exitStatus()).as(report.toString()).isEqualTo(ExitStatus.DONE);
    return List.copyOf(stages);
  }

  /** How many rows have each {@code day}. */
  Map<String, Long> days(String table) {
    return pipeline.tables().lines(table, "day").stream()
        .collect(groupingBy(day -> day, Collectors.counting()));
  }
}
