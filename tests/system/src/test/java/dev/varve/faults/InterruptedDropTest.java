package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.DropOptions;
import dev.varve.RunReport;
import dev.varve.StatusOptions;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** A drop that dies, or meets a run, at any step. The table that follows is whole, and new. */
@EveryFormat
@Tag("slow")
class InterruptedDropTest extends Story {
  private static final boolean FULL = Boolean.getBoolean("varve.fullSweep");

  @Parameter Format format;

  private Tap tap;
  private Path saved;

  @Override
  protected Format format() {
    return format;
  }

  /** Key 1 is only in the table that is dropped, and the source has keys 2 and 3. */
  @BeforeEach
  void fill() {
    tap = Tap.on(pipeline);
    file("items/a.csv", "ts,id", "2024-03-01,1");
    file("items/b.csv", "ts,id", "2024-03-02,2", "never,4");
    run();
    pipeline.remove("items/a.csv");
    file("items/c.csv", "ts,id", "2024-03-03,3");
    saved = folder.resolve("saved");
    Folders.replace(saved, pipeline.lakeFolder());
  }

  @Test
  void theNextRunOrDropFinishesIt() {
    int crashes = 0;
    for (Call.Kind kind : List.of(Call.Kind.WRITE_CATALOG, Call.Kind.DELETE_FILE)) {
      for (int nth = 1; ; nth += step(kind == Call.Kind.DELETE_FILE ? 19 : 7)) {
        Folders.replace(pipeline.lakeFolder(), saved);
        Fault fault = new Fault(Fault.Mode.CRASH_AFTER, kind, nth);
        Throwable unused = catchThrowable(() -> tap.during(fault, this::drop));
        if (fault.struck() == null) {
          break;
        }
        // Until the request is recorded, there is nothing for a run to finish.
        if (++crashes % 3 == 0 || !pipeline.tables().exists("varve.drops")) {
          drop();
        }
        assertThat(varve().status(StatusOptions.defaults()).tables()).hasSizeLessThan(2);
        assertStartsAnew(fault.struck());
      }
    }
    assertThat(crashes).isGreaterThan(1);
  }

  @Test
  void aRunThatIsCommittingLeavesNothingBehind() {
    sweep(
        call -> call.kind() == Call.Kind.WRITE_CATALOG || call.kind() == Call.Kind.CREATE_FILE,
        step(11),
        () -> sound(pipeline.run()),
        this::drop);
  }

  @Test
  void aRunThatTakesALiveDropForInterruptedIsNotLeftWithHalfATable() {
    sweep(call -> call.kind() == Call.Kind.DELETE_FILE, step(41), this::drop, pipeline::run);
  }

  /** Holds one command before a call of its own, for as long as the other takes. */
  private void sweep(Predicate<Call> places, int step, Supplier<?> held, Supplier<?> other) {
    for (int nth = 1; ; nth += step) {
      Folders.replace(pipeline.lakeFolder(), saved);
      AtomicInteger left = new AtomicInteger(nth);
      tap.during(
          call -> {
            if (places.test(call) && left.decrementAndGet() == 0) {
              CompletableFuture.supplyAsync(other, work -> new Thread(work).start()).join();
            }
          },
          held);
      if (left.get() > 0) {
        assertThat(nth).isGreaterThan(1);
        return;
      }
      assertStartsAnew(nth);
    }
  }

  /** How many calls lie between two that are tried. */
  private int step(int usual) {
    return FULL ? 1 : format.isSampled() ? 2 * usual : usual;
  }

  private Object drop() {
    return varve().drop("items", DropOptions.defaults());
  }

  private void assertStartsAnew(Object where) {
    RunReport report = pipeline.run();
    assertThat(problems(report)).as("after %s", where).isEmpty();
    for (String table : List.of("main.items", "main.items__history", "main.items__changes")) {
      assertThat(pipeline.tables().lines(table, "id"))
          .as("%s after %s", table, where)
          .containsExactly("2", "3");
    }
    assertThat(pipeline.tables().lines("varve.ledger", "file"))
        .as("after %s", where)
        .containsExactly("items/b.csv", "items/c.csv");
    assertThat(pipeline.tables().rows("varve.rejects")).as("after %s", where).hasSize(1);
  }
}
