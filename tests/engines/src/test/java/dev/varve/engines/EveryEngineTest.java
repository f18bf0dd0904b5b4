package dev.varve.engines;

import static dev.varve.engines.Rows.assertSameRows;
import static dev.varve.engines.Rows.concat;
import static dev.varve.engines.Rows.row;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Spark, Trino and Flink read the same tables: one for each write mode, loaded, merged, compacted,
 * given another partitioning and other columns, and merged twice more.
 */
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // Only against a hang.
class EveryEngineTest {
  private static final List<String> MODES =
      List.of("position_deletes", "copy_on_write", "deletion_vectors");
  private static final int ROWS = 120;

  private static final Map<Engine, Shell> SHELLS = new EnumMap<>(Engine.class);
  private static final List<SourceTable> SOURCES = new ArrayList<>();
  private static final Map<Long, Order> LIVE = new TreeMap<>();
  private static final Map<Long, Long> VERSIONS = new HashMap<>();
  private static final Map<String, Long> EARLIER_SNAPSHOTS = new HashMap<>();
  private static List<Order> earlier;
  private static TestLake lake;
  private static SourceTable counters;
  private static int round;

  @BeforeAll
  static void writeLake(@TempDir Path temp) throws Exception {
    lake = new TestLake(temp);
    MODES.forEach(
        mode -> SOURCES.add(new SourceTable(lake, mode, Order.COLUMNS.toArray(String[]::new))));
    counters = new SourceTable(lake, "counters", "id BIGINT", "turn INTEGER");
    lake.configure("shops", "columns: {opens: time}");
    new SourceTable(lake, "shops", "id BIGINT", "opens TIME")
        .load(List.of(row(7L, LocalTime.of(8, 7, 1))));
    ParquetFiles.write(
        lake.sourceFile("readings", "LOAD00000001.parquet"),
        """
        SELECT 'I' AS Op, '2024-03-01 12:00:00' AS ts, n AS id,
          CASE n WHEN 1 THEN 'nan'::DOUBLE WHEN 2 THEN -5 ELSE n END AS ratio,
          if(n = 3, repeat('中', 90), 't' || n) AS note,
          if(n = 4, unhex(repeat('ff', 300)), 't'::BLOB) AS bytes,
          CASE n WHEN 5 THEN '-0.0'::DOUBLE WHEN 6 THEN 'inf'::DOUBLE ELSE 1 END AS edge,
          if(n = 7, repeat('z', 300), NULL) AS sparse
        FROM range(250000) t(n)
        """);
    partitionBy("region");
    change(0, id -> true, id -> false);
    change(1, id -> id % 2 == 0, id -> id % 10 == 1);
    earlier = List.copyOf(LIVE.values());
    for (String mode : MODES) {
      EARLIER_SNAPSHOTS.put(
          mode,
          (Long)
              lake.spark().query("SELECT snapshot_id FROM main." + mode + ".refs").get(0).get(0));
    }
    lake.varve("maintain");
    partitionBy("day(placed), bucket(2, id)");
    for (SourceTable source : SOURCES) {
      source.retype("quantity", "BIGINT", same -> same);
      source.add("coupon", "VARCHAR");
    }
    change(2, id -> id % 3 == 0, id -> id % 10 == 3);
    change(3, id -> id % 4 == 0, id -> id % 10 == 5);
    countUp();
  }

  @AfterAll
  static void stopEngines() {
    SHELLS.values().forEach(Shell::close);
  }

  @ParameterizedTest
  @EnumSource
  void readsEveryValue(Engine engine) throws Exception {
    assertInEachMode(
        engine,
        table -> "%s, coupon FROM %s o".formatted(Order.selection(engine), table),
        LIVE.values().stream().map(order -> concat(order.asRead(), row(order.coupon()))));
  }

  /** Spark has no such type. */
  @ParameterizedTest
  @EnumSource(names = {"TRINO", "FLINK"})
  void readsTimesOfDay(Engine engine) throws Exception {
    assertThat(query(engine, "SELECT opens FROM main.shops WHERE id = 7"))
        .containsExactly(row(LocalTime.of(8, 7, 1)));
  }

  @ParameterizedTest
  @EnumSource
  void filtersByPartitionsAndStatistics(Engine engine) throws Exception {
    assertInEachMode(
        engine,
        table ->
            "id FROM %s WHERE (region = 'a/b c' AND price < 0) OR id = 12 OR (region IS NULL AND shipped >= DATE '1970-01-01') OR coupon = 'C99'"
                .formatted(table),
        LIVE.values().stream()
            .filter(
                order ->
                    ("a/b c".equals(order.region()) && order.price().signum() < 0)
                        || order.id() == 12
                        || (order.region() == null && order.id() >= 31)
                        || "C99".equals(order.coupon()))
            .map(order -> row(order.id())));
  }

  /** The first row group has no bounds for three columns, and the others only NULLs in a fourth. */
  @ParameterizedTest
  @EnumSource(names = {"SPARK", "TRINO"})
  void filtersFindRowsInRowGroupsWithoutBounds(Engine engine) throws Exception {
    List<String> filters =
        List.of(
            "ratio = 0",
            "note = 't1'",
            "ratio < 0",
            "note > 'u'",
            "bytes > X'75'",
            "edge < 1",
            "edge > 1",
            "sparse > 'zz'");
    String sql =
        IntStream.range(0, filters.size())
            .mapToObj(i -> "SELECT %d, id FROM main.readings WHERE %s".formatted(i, filters.get(i)))
            .collect(joining(" UNION ALL "));

    // Iceberg shows the offsets only if the file's size is read too.
    String ofSeveralRowGroups = "size(split_offsets) > 1 AND file_size_in_bytes > 0";
    assertThat(lake.spark().count("main.readings.data_files WHERE " + ofSeveralRowGroups))
        .isPositive();
    assertSameRows(
        engine + "'s ids, each after the index of its filter",
        query(engine, sql),
        IntStream.range(0, filters.size()).mapToObj(i -> row(i, (long) i)).toList());
  }

  @ParameterizedTest
  @EnumSource
  void aggregates(Engine engine) throws Exception {
    assertInEachMode(
        engine,
        table ->
            "region, count(*), sum(quantity), max(price) FROM %s GROUP BY region".formatted(table),
        LIVE.values().stream()
            .collect(groupingBy(order -> Optional.ofNullable(order.region())))
            .values()
            .stream()
            .map(
                group ->
                    row(
                        group.get(0).region(),
                        (long) group.size(),
                        group.stream().mapToLong(Order::quantity).sum(),
                        group.stream()
                            .map(Order::price)
                            .max(BigDecimal::compareTo)
                            .orElseThrow())));
  }

  @ParameterizedTest
  @EnumSource
  void joinsMirrorHistoryAndChangelog(Engine engine) throws Exception {
    assertInEachMode(
        engine,
        table ->
            """
            m.id, count(*) FROM %1$s m JOIN %1$s__history h ON h.id = m.id
            JOIN %1$s__changes c ON c.id = h.id AND c._changed_at = h._valid_from GROUP BY m.id
            """
                .formatted(table),
        LIVE.keySet().stream().map(id -> row(id, VERSIONS.get(id))));
  }

  @ParameterizedTest
  @EnumSource
  void travelsToACommitBeforeCompactionAndEvolution(Engine engine) throws Exception {
    assertInEachMode(
        engine,
        table ->
            "%s FROM %s o"
                .formatted(
                    Order.selection(engine),
                    engine.atSnapshot(
                        table, EARLIER_SNAPSHOTS.get(table.substring("main.".length())))),
        earlier.stream().map(Order::asRead));
  }

  /** Each batch moves half of the rows to the next turn, so a torn read shows in sum or count. */
  @ParameterizedTest
  @EnumSource
  void seesOnlyWholeBatchesWhileMergesRun(Engine engine) throws Exception {
    String sql = "SELECT count(*), max(turn), sum(CAST(turn AS BIGINT)) FROM main.counters";
    Set<List<Object>> seen = new HashSet<>(query(engine, sql));
    int first = round;
    FutureTask<Void> merges =
        new FutureTask<>(
            () -> {
              countUp();
              countUp();
              return null;
            });
    new Thread(merges).start();
    try {
      while (!merges.isDone()) {
        seen.addAll(query(engine, sql));
      }
    } finally {
      merges.get();
    }
    seen.addAll(query(engine, sql));

    assertThat(seen)
        .contains(whole(first), whole(first + 2))
        .isSubsetOf(List.of(whole(first), whole(first + 1), whole(first + 2)));
  }

  @ParameterizedTest
  @CsvSource({"position_deletes, PARQUET", "copy_on_write,", "deletion_vectors, PUFFIN"})
  void eachTableHasTheDeleteFilesOfItsMode(String mode, String format) {
    assertThat(
            lake.spark().query("SELECT DISTINCT file_format FROM main." + mode + ".delete_files"))
        .isEqualTo(format == null ? List.of() : List.of(row(format)));
  }

  private static List<Object> whole(int turn) {
    return row((long) ROWS, turn, (long) ROWS / 2 * (turn + 1));
  }

  private static void countUp() throws Exception {
    round++;
    counters.change(
        LongStream.range(0, ROWS)
            .filter(id -> round == 1 || id % 2 == 0)
            .mapToObj(id -> row(id, round))
            .toList(),
        List.of());
    lake.run();
  }

  private static void partitionBy(String fields) {
    MODES.forEach(
        mode ->
            lake.configure(
                mode,
                "write_mode: %s, partition_by: [%s], upkeep: {when: manual}"
                    .formatted(mode, fields)));
  }

  private static void change(int revision, LongPredicate updated, LongPredicate deleted)
      throws Exception {
    List<Order> orders =
        LongStream.range(0, ROWS)
            .filter(updated.and(deleted.negate()))
            .mapToObj(id -> new Order(id, revision))
            .toList();
    List<Long> gone = LIVE.keySet().stream().filter(deleted::test).toList();
    for (SourceTable source : SOURCES) {
      source.change(orders.stream().map(Order::asWritten).toList(), gone);
    }
    orders.forEach(order -> LIVE.put(order.id(), order));
    orders.forEach(order -> VERSIONS.merge(order.id(), 1L, Long::sum));
    gone.forEach(LIVE::remove);
    lake.run();
  }

  /** One statement for all the modes, since Flink starts a cluster for each. */
  private static void assertInEachMode(
      Engine engine, Function<String, String> afterSelect, Stream<List<Object>> expected)
      throws Exception {
    String sql =
        MODES.stream()
            .map(
                mode ->
                    "SELECT %d, %s"
                        .formatted(MODES.indexOf(mode), afterSelect.apply("main." + mode)))
            .collect(joining(" UNION ALL "));
    List<List<Object>> wanted =
        expected
            .flatMap(values -> MODES.stream().map(mode -> concat(row(MODES.indexOf(mode)), values)))
            .toList();
    assertThat(wanted).isNotEmpty();
    assertSameRows(
        engine + "'s rows, each after the index of its mode", query(engine, sql), wanted);
  }

  private static List<List<Object>> query(Engine engine, String sql) throws Exception {
    if (engine == Engine.SPARK) {
      return lake.spark().query(sql);
    }
    if (!SHELLS.containsKey(engine)) {
      SHELLS.put(engine, new Shell(engine, lake.folder()));
    }
    return SHELLS.get(engine).query(sql);
  }
}
