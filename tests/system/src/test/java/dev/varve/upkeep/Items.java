package dev.varve.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.MaintainOptions;
import dev.varve.MaintainReport;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.YamlFile;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.testing.Command;
import dev.varve.testing.Format;
import dev.varve.testing.Lake;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Tables;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Table;

/** A source table of ids and names that changes once a day, and knows what the lake must hold. */
public final class Items {
  public static final String MIRROR = "main.items";
  public static final String HISTORY = "main.items__history";
  public static final String CHANGELOG = "main.items__changes";
  static final LocalDate FIRST_DAY = LocalDate.of(2024, 3, 1);

  private final Pipeline pipeline;
  private final Random random = new Random(1);
  private final Map<Integer, String> live = new TreeMap<>();
  private final List<String> versions = new ArrayList<>();
  private int days;

  /** Takes the inside of a YAML map of table settings. */
  public Items(Path folder, String settings) {
    this(folder, Format.ICEBERG, settings);
  }

  public Items(Path folder, Format format, String settings) {
    pipeline = Pipeline.in(folder, format);
    configure(settings);
  }

  void configure(String settings) {
    pipeline.settings("defaults: {key: [id], time: ts, " + settings + "}\n");
  }

  /** Writes a file that gives the ids new names, or deletes those that are given as negative. */
  public Items deliver(IntStream ids) {
    LocalDate day = FIRST_DAY.plusDays(days++);
    StringBuilder text = new StringBuilder("Op,ts,id,name\n");
    ids.forEach(
        id -> {
          String name = "n%016x".formatted(random.nextLong());
          text.append(
              "%s,%s 00:00:00,%d,%s\n".formatted(id < 0 ? "D" : "U", day, Math.abs(id), name));
          if (id < 0) {
            live.remove(-id);
          } else {
            live.put(id, name);
            versions.add(id + " | " + name);
          }
        });
    pipeline.write("items/%s.csv".formatted(day), text.toString());
    return this;
  }

  public Items load(int rows) {
    deliver(IntStream.rangeClosed(1, rows)).run();
    return this;
  }

  public Items change(int... ids) {
    deliver(IntStream.of(ids)).run();
    return this;
  }

  /** Returns the notes of a run that must succeed. */
  public List<String> run() {
    RunReport report = pipeline.run();
    assertThat(report.exitStatus().code()).as("status of %s", report).isIn(0, 3);
    return report.tables().get(0).notes();
  }

  public MaintainReport maintain() {
    return Varve.open(Settings.load(pipeline.settingsFile())).maintain(MaintainOptions.defaults());
  }

  /** Runs a command that must succeed, and returns all that it printed. */
  String command(String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(List.of("--lake", pipeline.lakeFolder().toString()));
    Command result = Command.varve(all.toArray());
    assertThat(result.status()).as("%s", result).isZero();
    return result.err() + result.out();
  }

  /** The mirror as Varve's own reader has it, in the form of {@link #expected}. */
  List<String> query(String... options) {
    List<String> all = new ArrayList<>(List.of("query", "--output", "csv"));
    all.addAll(List.of(options));
    all.add("SELECT id || ' | ' || name FROM items ORDER BY 1");
    return command(all.toArray(String[]::new)).lines().skip(1).toList();
  }

  List<String> expected() {
    return live.entrySet().stream()
        .map(row -> row.getKey() + " | " + row.getValue())
        .sorted()
        .toList();
  }

  public void assertRows() {
    assertThat(tables().lines(MIRROR, "id", "name")).as(MIRROR).isEqualTo(expected());
    List<String> all = versions.stream().sorted().toList();
    assertThat(tables().lines(HISTORY, "id", "name")).as(HISTORY).isEqualTo(all);
    assertThat(
            tables().rows(CHANGELOG).stream()
                .filter(row -> !"delete".equals(row.get("_op")))
                .map(row -> row.line("id", "name"))
                .sorted()
                .toList())
        .as(CHANGELOG)
        .isEqualTo(all);
  }

  <T> T ask(String table, Function<Table, T> question) {
    return lake().inspect(table, question).orElseThrow();
  }

  /** Acts as another engine would. */
  void alter(String table, Consumer<Table> change) {
    lake().alter(table, change);
  }

  /** A figure from the current snapshot's summary, such as {@code total-data-files}. */
  long total(String table, String name) {
    return lake().total(table, name);
  }

  int snapshots(String table) {
    return ask(
        table, found -> (int) StreamSupport.stream(found.snapshots().spliterator(), false).count());
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  Lake lake() {
    return pipeline.lake();
  }

  public Tables tables() {
    return pipeline.tables();
  }

  /** Works on the lake through the table-format interface. */
  void inLake(BiConsumer<Catalog, Session> work) {
    inLake(pipeline, work);
  }

  public static void inLake(Pipeline pipeline, BiConsumer<Catalog, Session> work) {
    Config config =
        Config.of(
            YamlFile.read(pipeline.settingsFile()),
            Json.object(),
            Location.of(pipeline.settingsFile()).parent());
    Workspace.with(
        config,
        false,
        workspace -> {
          try (Session session = workspace.session()) {
            work.accept(workspace.catalog(), session);
            return true;
          }
        });
  }
}
