package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.faults.Call.Kind;
import dev.varve.faults.Fault.Mode;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Fails each storage and catalog call of a run in turn. Every commit fails in every mode. For the
 * other calls the modes take turns at a sample, unless {@code -Dvarve.fullSweep} asks for all.
 */
@EveryFormat
@Tag("slow")
class FaultSweepTest {
  @Parameter Format format;
  private static final boolean FULL = Boolean.getBoolean("varve.fullSweep");

  /**
   * In a format that is sampled, the modes take turns at commits too, and at one in this many other
   * calls.
   */
  private static final int SAMPLE = 14;

  static List<Arguments> sweeps() {
    List<Arguments> sweeps = new ArrayList<>();
    for (Workload workload : Workload.values()) {
      for (Mode mode : Mode.values()) {
        sweeps.add(Arguments.of(workload, mode));
      }
    }
    return sweeps;
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("sweeps")
  @Execution(CONCURRENT)
  void nextRunEndsInTheSameTables(Workload workload, Mode mode, @TempDir Path folder) {
    Pipeline pipeline = Pipeline.in(folder, format);
    Tap tap = Tap.on(pipeline);
    workload.prepare(pipeline);
    Trial trial = new Trial(pipeline);

    Set<Kind> struck = EnumSet.noneOf(Kind.class);
    List<Kind> kinds = Kind.in(format).stream().filter(mode::suits).toList();
    for (Kind kind : kinds) {
      List<Mode> turns = takingTurns(mode, kind);
      int nth = turns.indexOf(mode) + 1;
      while (strikes(new Fault(mode, kind, nth), tap, trial)) {
        struck.add(kind);
        nth += turns.size() * (FULL || kind == Kind.WRITE_CATALOG ? 1 : stride());
      }
    }

    // A run that goes well need not delete any file.
    assertThat(kinds).filteredOn(kind -> kind != Kind.DELETE_FILE).isSubsetOf(struck);
  }

  /** Iceberg's turn stands for the shared code too, so it takes more of the calls. */
  private int stride() {
    return format.isSampled() ? SAMPLE : 4;
  }

  private List<Mode> takingTurns(Mode mode, Kind kind) {
    return FULL || (kind == Kind.WRITE_CATALOG && !format.isSampled())
        ? List.of(mode)
        : Stream.of(Mode.values()).filter(other -> other.suits(kind)).toList();
  }

  /** False once the run has fewer calls than the fault waits for. */
  private static boolean strikes(Fault fault, Tap tap, Trial trial) {
    trial.reset();
    try {
      boolean claimedDone = tap.during(fault, trial::attempt);
      if (fault.struck() == null) {
        return false;
      }
      trial.assertRecovers(claimedDone);
      return true;
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("After failing " + fault.struck() + ": " + e.getMessage(), e);
    }
  }
}
