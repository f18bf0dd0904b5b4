package dev.varve.benchmark.data;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs source.sql for one table and job: writes the input, and says what must come of it. */
public final class Generator implements AutoCloseable {
  private static final long ROWS_PER_PART = 1_000_000;
  private static final int ORDER_COLUMNS = 20;

  /** What the columns after the twentieth hold, in turn. */
  private static final List<String> FILLERS =
      List.of(
          "pick(n, 0, %d, 1000)::INTEGER",
          "(pick(n, 0, %d, 10000) * 0.01)::DECIMAL(9, 2)",
          "'code ' || pick(n, 0, %d, 200)",
          "DATE '2020-01-01' + pick(n, 0, %d, 1500)::INTEGER");

  private final DuckDb duckDb;
  private final Shape shape;
  private final Job job;
  private final Input input;

  /** The folder keeps what several jobs share. */
  Generator(Shape shape, Job job, Path folder) throws IOException {
    this.duckDb = new DuckDb(folder);
    this.shape = shape;
    this.job = job;
    this.input = job == Job.MERGE_1_FROM_PARQUET ? Input.PARQUET : shape.input();
    selectRows(0, shape.records());
    define(Scripts.statements("source", Map.of()));
    defineValues(folder);
    define(job.definition());
    if (input == Input.DEBEZIUM) {
      define(Scripts.statements("debezium", Map.of()));
    }
  }

  /** Changes whenever the data would, as it may with DuckDB's hash function. */
  static String version(Path scratch) {
    List<Object> inputs = new ArrayList<>(List.of(FILLERS, ROWS_PER_PART));
    Stream.of(
            "source",
            "debezium",
            "store-sales",
            "shuffled",
            "daily-loads",
            "read-select",
            "read-aggregate",
            "read-join")
        .forEach(
            script ->
                inputs.add(
                    Scripts.statements(script, Map.of("sales", "", "table", "", "key", ""))));
    Stream.of(Job.values()).forEach(job -> inputs.add(job.definition()));
    try (DuckDb duckDb = new DuckDb(scratch)) {
      inputs.add(duckDb.rows("SELECT version()"));
    }
    return "%08x".formatted(inputs.hashCode());
  }

  /** Replaces parts of source.sql. */
  public void define(List<String> statements) {
    statements.forEach(duckDb::execute);
  }

  private void defineValues(Path folder) throws IOException {
    String values = "order_values";
    if (shape.kind() == Shape.Kind.ASCENDING) {
      duckDb.execute("CREATE OR REPLACE MACRO row_key(n) AS n");
    } else if (shape.kind() == Shape.Kind.STORE_SALES) {
      Path sales = Files.createDirectories(folder).resolve("sales.parquet");
      if (!Files.exists(sales)) {
        StoreSales.write(shape.rows(), sales, duckDb);
      }
      define(Scripts.statements("store-sales", Map.of("sales", sales.toString())));
      values = "sale_values";
    }
    List<String> selected = new ArrayList<>(List.of("*"));
    for (int i = ORDER_COLUMNS;
        shape.kind() != Shape.Kind.STORE_SALES && i < shape.columns();
        i++) {
      selected.add(FILLERS.get(i % FILLERS.size()).formatted(i) + " AS extra_" + i);
    }
    if (job == Job.NEW_COLUMN) {
      selected.add("if(revision > 0, 'SAVE' || n % 50, NULL) AS " + Job.ADDED_COLUMN);
    }
    duckDb.execute(
        "CREATE OR REPLACE MACRO with_values(revisions) AS TABLE SELECT %s FROM %s(revisions)"
            .formatted(String.join(", ", selected), values));
  }

  List<Column> columns() {
    List<Column> all =
        duckDb
            .rows(
                "SELECT column_name, column_type FROM (DESCRIBE SELECT * EXCLUDE (n, revision) FROM"
                    + " with_values(after_load))")
            .stream()
            .map(row -> row.split(",", 2))
            .map(parts -> new Column(parts[0], parts[1]))
            .toList();
    List<Column> columns = new ArrayList<>(all.subList(0, shape.columns()));
    if (job == Job.NEW_COLUMN) {
      columns.add(all.get(all.size() - 1));
    }
    return List.copyOf(columns);
  }

  /** Writes the files of one of the job's steps, named as DMS names them. */
  void write(int step, Path folder) {
    if (!job.isLoad()) {
      writeChanges(step, file(folder, "20240302-%02d0000000".formatted(step + 1)));
      return;
    }
    long records = shape.records();
    // Two parts at least, so that a small run has the shape of a large one.
    long parts = Math.max(2, (records + ROWS_PER_PART - 1) / ROWS_PER_PART);
    for (long part = 0; part < parts; part++) {
      selectRows(records * part / parts, records * (part + 1) / parts);
      if (input == Input.DEBEZIUM) {
        copy("FROM event_file", file(folder, "events-%06d".formatted(part + 1)));
      } else {
        copy(rows("ts", job.id() + "_file"), file(folder, "LOAD%08X".formatted(part + 1)));
      }
    }
    selectRows(0, records);
  }

  private Path file(Path folder, String name) {
    return folder.resolve(name + "." + input.extension());
  }

  public void writeChanges(int batch, Path file) {
    duckDb.execute("SET VARIABLE batch = " + batch);
    copy(rows("Op, ts", "merge_file"), file);
  }

  /**
   * The table's fingerprint after the job, or the answer to its query.
   *
   * @param load the first load's files, which as Parquet are quicker to read than to compute again
   */
  public String expected(Output output, Path load) {
    if (shape.input() == Input.PARQUET) {
      duckDb.execute(
          "CREATE OR REPLACE VIEW mirror_after_load AS FROM " + DuckDb.quote(load + "/*.parquet"));
    }
    String table = output.id() + (job == Job.LOAD ? "_after_load" : "_after_merge");
    String query = job.onlyReads() ? job.query(shape, table) : output.fingerprint(columns(), table);
    return String.join("\n", duckDb.rows(query));
  }

  /** The fingerprint of a view that has a table's rows. */
  String fingerprint(Output output, String view) {
    return duckDb.rows(output.fingerprint(columns(), view)).get(0);
  }

  private String rows(String first, String view) {
    String columns = columns().stream().map(Column::name).collect(joining(", "));
    return "SELECT %s, %s FROM %s".formatted(first, columns, view);
  }

  void copy(String query, Path file) {
    String options =
        switch (input) {
          case PARQUET -> "FORMAT parquet";
          case DEBEZIUM -> "FORMAT json";
          default -> "FORMAT csv, TIMESTAMPFORMAT '%Y-%m-%d %H:%M:%S.%f'";
        };
    duckDb.execute("COPY (%s) TO %s (%s)".formatted(query, DuckDb.quote(file), options));
  }

  private void selectRows(long firstRow, long endRow) {
    duckDb.execute("SET VARIABLE first_row = " + firstRow);
    duckDb.execute("SET VARIABLE end_row = " + endRow);
  }

  @Override
  public void close() {
    duckDb.close();
  }
}
