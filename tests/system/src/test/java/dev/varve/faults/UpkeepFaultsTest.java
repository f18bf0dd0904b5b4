package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.faults.Call.Kind;
import dev.varve.faults.Fault.Mode;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.upkeep.Disk;
import dev.varve.upkeep.Items;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fails upkeep at its calls, and races it with runs, on a lake where every step has work. */
@Execution(CONCURRENT)
@EveryFormat
@Tag("slow")
class UpkeepFaultsTest {
  @Parameter Format format;
  private static final boolean FULL = Boolean.getBoolean("varve.fullSweep");
  private static final int SAMPLE = 3;

  @TempDir Path folder;
  private Items items;
  private Tap tap;
  private Path lake;

  @BeforeEach
  void prepare() {
    items = new Items(folder, format, "rewrite_below: 0, upkeep: {when: manual, keep_commits: 1}");
    tap = Tap.on(items.pipeline());
    lake = items.pipeline().lakeFolder();
    items.load(20).change(1, -2);
    Folders.write(format.strayFile(lake.resolve("main/items")), "lost");
    Folders.replace(folder.resolve("backup"), lake);
  }

  /**
   * The modes take turns, and skip most calls other than commits, unless {@code -Dvarve.fullSweep}
   * is given.
   */
  @ParameterizedTest
  @EnumSource
  void failureLosesNothingAndTheNextUpkeepFinishes(Mode mode) {
    Set<Kind> struck = EnumSet.noneOf(Kind.class);
    for (Kind kind : Kind.in(format).stream().filter(mode::suits).toList()) {
      int stride =
          FULL
              ? 1
              : switch (kind) {
                case WRITE_CATALOG -> 3;
                case READ_FILE, READ_CATALOG -> 97;
                default -> 29;
              };
      for (int nth = 1 + List.of(Mode.values()).indexOf(mode) % stride;
          strikes(new Fault(mode, kind, nth));
          nth += format.isSampled() ? SAMPLE * stride : stride) {
        struck.add(kind);
      }
    }

    assertThat(Kind.in(format)).filteredOn(mode::suits).isSubsetOf(struck);
  }

  @Test
  void runBeforeAnyCommitOfUpkeepDoesNoHarm() {
    assertRaceIsHarmless(items::maintain, items::run);
  }

  @Test
  void upkeepBeforeAnyCommitOfARunDoesNoHarm() {
    assertRaceIsHarmless(items::run, items::maintain);
  }

  private boolean strikes(Fault fault) {
    reset();
    try {
      tap.during(fault, items::maintain);
    } catch (VarveException e) {
      assertThat(e).message().isNotBlank();
    } catch (Fault.Crash e) {
      assertThat(fault.struck()).isNotNull();
    }
    if (fault.struck() == null) {
      return false;
    }
    try {
      items.assertRows();
      assertUpkeepFinishes();
      return true;
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("After failing " + fault.struck() + ": " + e.getMessage(), e);
    }
  }

  private void assertRaceIsHarmless(Runnable held, Runnable rival) {
    items.deliver(IntStream.of(1, 3, -4));
    int commit = 0;
    AtomicInteger left = new AtomicInteger();
    while (left.get() <= 0) {
      reset();
      commit += format.isSampled() && commit > 0 ? SAMPLE : 1;
      left.set(commit);
      tap.during(
          call -> {
            if (call.kind() == Kind.WRITE_CATALOG
                && left.get() > 0
                && left.decrementAndGet() == 0) {
              CompletableFuture.runAsync(rival, work -> new Thread(work).start()).join();
            }
          },
          () -> {
            held.run();
            return true;
          });
      assertUpkeepFinishes();
    }
    assertThat(commit).isGreaterThan(4);
  }

  /** What a failure left behind has aged by then, so it must be gone too. */
  private void assertUpkeepFinishes() {
    assertThat(items.run()).as("notes of the next run").isEmpty();
    Disk.age(lake);
    assertThat(items.maintain().exitStatus()).isEqualTo(ExitStatus.DONE);
    items.assertRows();
    Path data = format.strayFile(lake.resolve("main/items")).getParent();
    assertThat(Disk.files(data))
        .filteredOn(
            file ->
                file.getParent().equals(data)
                    && !file.getFileName().toString().startsWith(".hoodie"))
        .hasSize(1);
  }

  private void reset() {
    Folders.replace(lake, folder.resolve("backup"));
    Disk.age(lake);
  }
}
