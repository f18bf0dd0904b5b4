package dev.varve.faults;

import static dev.varve.testing.FirstRelease.LONG_TEXT;
import static dev.varve.testing.FirstRelease.TABLES;
import static dev.varve.upkeep.Items.CHANGELOG;
import static dev.varve.upkeep.Items.HISTORY;
import static dev.varve.upkeep.Items.MIRROR;
import static org.apache.iceberg.expressions.Expressions.equal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.ExitStatus;
import dev.varve.MaintainOptions;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.faults.Call.Kind;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.SystemTable;
import dev.varve.testing.Command;
import dev.varve.testing.FirstRelease;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import dev.varve.upkeep.Items;
import dev.varve.upkeep.OtherEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.HasTableOperations;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mends Iceberg tables to which release 0.1.0 gave false column bounds. */
@Execution(CONCURRENT)
@Tag("slow")
class FalseBoundsTest {
  private static final String REWRITTEN = "again from the changelog";

  @TempDir Path folder;
  private Pipeline pipeline;
  private FirstRelease old;
  private Tap tap;

  @BeforeEach
  void prepare() {
    pipeline = Pipeline.in(folder);
    configure("");
    old = new FirstRelease(pipeline);
    tap = Tap.on(pipeline);
  }

  @Test
  void runWithoutInputMendsBoundsAndRowsOnce() {
    damage();

    assertThat(run())
        .hasSize(3)
        .anyMatch(note -> note.contains("false column bounds of 1 file in " + CHANGELOG))
        .anyMatch(note -> note.contains(MIRROR + " " + REWRITTEN))
        .anyMatch(note -> note.contains(HISTORY + " " + REWRITTEN));

    assertMended();
    assertThat(Command.varve("verify", "--lake", pipeline.lakeFolder()).status()).isZero();
    assertNothingIsLookedAt();
  }

  @Test
  void maintainMendsBoundsAndRows() {
    damage();

    assertThat(varve().maintain(MaintainOptions.defaults()).exitStatus())
        .isEqualTo(ExitStatus.DONE);

    assertMended();
    assertNothingIsLookedAt();
  }

  @Test
  void dryRunsChangeNothing() {
    damage();
    List<String> before = versions();

    RunReport report = pipeline.run(RunOptions.defaults().withDryRun(true));
    varve().maintain(new MaintainOptions(true, List.of()));

    assertThat(report.tables().get(0).notes()).anyMatch(note -> note.startsWith("Would remove"));
    assertThat(versions()).isEqualTo(before);
  }

  @Test
  void tableThatWasNeverMergedKeepsItsFiles() {
    old.load();
    old.commitTo(TABLES);

    assertThat(run()).hasSize(3).allMatch(note -> note.startsWith("Removed the false column"));

    old.merge();
    assertMended();
  }

  @ParameterizedTest
  @ValueSource(strings = {"position_deletes", "deletion_vectors"})
  void falseBoundsOutsideTheKeyAreMendedAndDeadRowsStayDead(String mode) {
    configure(", partition_by: [part], write_mode: " + mode);
    String header = "Op,ts,id,part,v\n";
    pipeline
        .write("items/1.csv", header + "I,2024-03-01,a,p,x\nI,2024-03-01,b,p," + LONG_TEXT)
        .run();
    pipeline.write("items/2.csv", header + "D,2024-03-02,a,p,x\nI,2024-03-02,c,q,y\n").run();
    TABLES.forEach(old::falsifyBounds);
    old.commitTo(TABLES);
    List<Long> rowIds = firstRowIds();
    assertThat(pipeline.lake().rows(MIRROR, equal("v", LONG_TEXT))).isEmpty();

    assertThat(run()).hasSize(3).noneMatch(note -> note.contains(REWRITTEN));

    TABLES.forEach(
        table -> assertThat(pipeline.lake().rows(table, equal("v", LONG_TEXT))).hasSize(1));
    assertThat(pipeline.lake().lines(MIRROR, "id", "part")).containsExactly("b | p", "c | q");
    assertThat(pipeline.lake().deadRows(MIRROR)).isEqualTo(1);
    assertThat(firstRowIds()).containsExactlyInAnyOrderElementsOf(rowIds);
    assertNothingIsLookedAt();
  }

  @Test
  void lakesOwnTablesAreMended() {
    pipeline.write("items/1.csv", "Op,ts,id,v\nI,2024-03-01,a,0\n").run();
    Items.inLake(
        pipeline,
        (catalog, session) ->
            new SystemTable(
                    catalog,
                    new TableName("varve", "own"),
                    List.of(new Field("table_name", Type.Scalar.STRING)))
                .append(session, Sql.of("SELECT %s AS table_name", Sql.literal(LONG_TEXT))));
    old.falsifyBounds("varve.own");
    old.commitTo(List.of("varve.own", "varve.ledger", "varve.runs"));
    assertThat(pipeline.lake().rows("varve.own", equal("table_name", LONG_TEXT))).isEmpty();

    assertThat(run()).isEmpty();

    assertThat(pipeline.lake().rows("varve.own", equal("table_name", LONG_TEXT))).hasSize(1);
  }

  @Test
  void wrongRowsAreMendedAfterTheFileWithFalseBoundsWasCompactedAway() {
    old.load();
    old.merge();
    varve().maintain(MaintainOptions.defaults());
    assertThat(pipeline.lake().rows(MIRROR, equal("id", "a"))).hasSize(2);
    old.commitTo(TABLES);

    run();

    assertMended();
  }

  @Test
  void wrongRowsAreMendedAfterTheLongKeyWasErased() {
    damage();
    varve().erase(MIRROR, List.of(Map.of("id", LONG_TEXT)));

    run();

    assertThat(pipeline.lake().lines(MIRROR, "id", "v")).containsExactly("a | 1", "c | 0");
  }

  @Test
  void tableIsMendedAgainAfterTheOldReleaseHasWrittenToIt() {
    old.load();
    old.commitTo(TABLES);
    run();
    TABLES.forEach(old::falsifyBounds);
    old.merge();
    old.commitTo(TABLES);

    assertThat(run()).anyMatch(note -> note.contains(REWRITTEN));

    assertMended();
  }

  @Test
  void tablesWhoseLastCommitWasUnsetAreMended() {
    damage();
    for (String name : TABLES) {
      pipeline
          .lake()
          .alter(name, table -> table.updateProperties().remove("varve.last-commit").commit());
    }

    run();

    assertMended();
    assertNothingIsLookedAt();
  }

  @Test
  void soundTablesAreLookedAtOnceAndNewOnesNever() {
    pipeline.write("items/1.csv", "Op,ts,id,v\nI,2024-03-01,a,0\nI,2024-03-01,中,0\n").run();
    old.merge();
    assertNothingIsLookedAt();
    old.commitTo(TABLES);

    assertThat(run()).isEmpty();

    assertNothingIsLookedAt();
  }

  @Test
  void mergeDoesNotGoByBoundsThatCouldNotBeMended() {
    old.load();
    old.commitTo(TABLES);
    AtomicInteger manifests = new AtomicInteger();

    tap.during(
        call -> {
          // The first manifest of each table is the mended one.
          if (call.kind() == Kind.CREATE_FILE
              && call.subject().endsWith("-m0.avro")
              && manifests.incrementAndGet() <= TABLES.size()) {
            throw new Outage(call, false);
          }
        },
        () -> {
          old.merge();
          return true;
        });

    assertThat(pipeline.lake().rows(MIRROR, equal("id", LONG_TEXT))).as("still false").isEmpty();
    assertRowsAreRight();
  }

  @Test
  void crashAtAnyCommitLeavesTheRestToTheNextRun() {
    damage();
    Folders.replace(folder.resolve("backup"), pipeline.lakeFolder());
    for (int nth = 1; nth <= TABLES.size(); nth++) {
      Folders.replace(pipeline.lakeFolder(), folder.resolve("backup"));
      Fault fault = new Fault(Fault.Mode.CRASH_AFTER, Kind.WRITE_CATALOG, nth);
      try {
        tap.during(fault, pipeline::run);
      } catch (VarveException | Fault.Crash e) {
        assertThat(fault.struck()).as("the cause of %s", e).isNotNull();
      }
      assertThat(fault.struck()).isNotNull();

      run();

      assertMended();
    }
  }

  @Test
  void runBeforeAnyCommitOfTheMendDoesNoHarm() {
    damage();
    Folders.replace(folder.resolve("backup"), pipeline.lakeFolder());
    for (int nth = 1; nth <= TABLES.size(); nth++) {
      Folders.replace(pipeline.lakeFolder(), folder.resolve("backup"));
      AtomicInteger left = new AtomicInteger(nth);
      tap.during(
          call -> {
            if (call.kind() == Kind.WRITE_CATALOG && left.decrementAndGet() == 0) {
              CompletableFuture.runAsync(this::run, work -> new Thread(work).start()).join();
            }
          },
          this::run);

      assertMended();
      assertNothingIsLookedAt();
    }
  }

  @Test
  void commitDoesNotVouchForOneOfTheOldReleaseThatOvertookIt() {
    old.load();
    AtomicBoolean first = new AtomicBoolean(true);
    tap.during(
        call -> {
          if (call.kind() == Kind.CREATE_FILE
              && call.subject().contains("items__changes")
              && first.getAndSet(false)) {
            old.commitTo(TABLES);
          }
        },
        () -> {
          old.merge();
          return true;
        });

    run();

    assertMended();
  }

  private void configure(String more) {
    pipeline.settings(
        "defaults: {key: [id], time: ts, rewrite_below: 0, upkeep: {when: manual}" + more + "}");
  }

  private void damage() {
    old.load();
    old.merge();
    old.commitTo(TABLES);
    assertThat(pipeline.lake().lines(MIRROR, "id", "v")).contains("a | 0", "a | 1", "b | 0");
  }

  private List<String> run() {
    RunReport report = pipeline.run();
    assertThat(report.exitStatus()).as("%s", report).isEqualTo(ExitStatus.DONE);
    return report.tables().get(0).notes();
  }

  private Varve varve() {
    return Varve.open(Settings.load(pipeline.settingsFile()));
  }

  private void assertMended() {
    assertRowsAreRight();
    TABLES.forEach(
        table ->
            assertThat(pipeline.lake().rows(table, equal("id", LONG_TEXT))).as(table).hasSize(1));
  }

  private void assertRowsAreRight() {
    assertThat(pipeline.lake().lines(MIRROR, "id", "v"))
        .containsExactly("a | 1", "c | 0", LONG_TEXT + " | 0");
    assertThat(pipeline.lake().lines(HISTORY, "id", "v", "_ended_by"))
        .containsExactly(
            "a | 0 | update",
            "a | 1 | NULL",
            "b | 0 | delete",
            "c | 0 | NULL",
            LONG_TEXT + " | 0 | NULL");
  }

  /**
   * A run without input reads no manifest of mirror or history, and commits to no table of the
   * three.
   */
  private void assertNothingIsLookedAt() {
    List<String> before = versions();
    List<String> read = new CopyOnWriteArrayList<>();
    assertThat(tap.during(call -> read.add(call.subject()), this::run)).isEmpty();
    assertThat(read).noneMatch(subject -> subject.matches(".*/items(__history)?/.*\\.avro"));
    assertThat(versions()).isEqualTo(before);
  }

  private List<String> versions() {
    return TABLES.stream()
        .map(
            name ->
                pipeline
                    .lake()
                    .inspect(
                        name,
                        table ->
                            ((HasTableOperations) table)
                                .operations()
                                .current()
                                .metadataFileLocation())
                    .orElseThrow())
        .toList();
  }

  private List<Long> firstRowIds() {
    return pipeline
        .lake()
        .inspect(
            MIRROR,
            table ->
                OtherEngine.tasks(table).stream().map(task -> task.file().firstRowId()).toList())
        .orElseThrow();
  }
}
