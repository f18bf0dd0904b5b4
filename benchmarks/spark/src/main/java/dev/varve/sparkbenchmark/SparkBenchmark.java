package dev.varve.sparkbenchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "bin/benchmark spark",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description =
        "Merges into a history table on two executors of one core each, and checks each result.")
public final class SparkBenchmark implements Callable<Integer> {
  private enum Step {
    PEER,
    GROWTH,
    LARGE
  }

  @Parameters(
      paramLabel = "STEP",
      description = {
        "peer: a 1%% merge, beside Spark's MERGE.",
        "growth: the same merge at a quarter, half and all of the size.",
        "large: a 99%% merge."
      })
  private List<Step> steps = List.of(Step.values());

  @Option(names = "--rows", description = "Rows in the table.")
  private long rows = 50_000_000;

  @Option(
      names = "--work",
      description = "For generated files and loaded lakes, which later runs reuse.")
  private Path work = Path.of("target/spark-benchmark");

  @Option(
      names = "--setting",
      paramLabel = "YAML",
      description = "A further line for Varve's settings.")
  private List<String> settings = new ArrayList<>();

  private final Map<Integer, VarveMerge> smallMerges = new HashMap<>();

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new SparkBenchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    Path folder = Files.createDirectories(work.toAbsolutePath().resolve("rows-" + rows));
    Programs programs = new Programs(Path.of(System.getProperty("varve.checkout")), folder);
    Source source = new Source(folder.resolve("generated"), rows);
    Function<Integer, Table> tables =
        parts -> new Table(folder.resolve("parts-" + parts), source, parts, programs, settings);
    for (Step step : steps) {
      switch (step) {
        case PEER -> peer(tables.apply(Source.PARTS));
        case GROWTH ->
            growth(Stream.of(4, 2, 1).map(share -> tables.apply(Source.PARTS / share)).toList());
        case LARGE -> {
          Table table = tables.apply(Source.PARTS);
          heading("A 99%% merge into %,d rows".formatted(table.rows()), VarveMerge.HEADING);
          System.out.println(table.mergeByVarve(Changes.MOST).row());
        }
      }
    }
    return 0;
  }

  private void peer(Table table) throws Exception {
    heading("A 1%% merge into %,d rows".formatted(table.rows()), "| Engine " + Usage.HEADING);
    // The launcher prepares its cache in a first run.
    table.mergeByVarve(Changes.FEW);
    VarveMerge varve = table.mergeByVarve(Changes.FEW);
    smallMerges.put(table.parts(), varve);
    System.out.println("| Varve: history and changelog " + varve.usage().row());
    String varves = table.fingerprintBySpark();

    Usage spark = table.mergeBySpark();
    System.out.println("| Spark's MERGE: history " + spark.row());
    Table.requireEqual(
        "Spark's table and Varve's, as Spark reads them,", table.fingerprintBySpark(), varves);
    System.out.printf(
        "%nThe tables are equal. Varve is %.1f times as fast.%n",
        spark.seconds() / varve.usage().seconds());
  }

  private void growth(List<Table> tables) throws Exception {
    heading("A 1% merge at three sizes", VarveMerge.HEADING);
    for (Table table : tables) {
      VarveMerge done = smallMerges.get(table.parts());
      System.out.println((done == null ? table.mergeByVarve(Changes.FEW) : done).row());
    }
  }

  private static void heading(String title, String columns) {
    System.out.printf("%n%s%n%n%s%n%s%n", title, columns, columns.replaceAll("[^|]+", "--:"));
  }
}
