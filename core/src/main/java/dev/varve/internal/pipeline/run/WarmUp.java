package dev.varve.internal.pipeline.run;

import dev.varve.RunReport;
import dev.varve.TableRun;
import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.config.YamlFile;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.io.InputStream;
import java.util.List;
import java.util.UUID;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Starts the libraries that every command on a lake needs, on the cores that a new process would
 * leave idle. The steps are in the order in which a run comes to need them.
 */
public final class WarmUp {
  private volatile boolean over;

  private WarmUp() {}

  /** Waits for the steps under way: a process must not exit while it loads a native library. */
  public static int during(IntSupplier command) {
    WarmUp warmUp = new WarmUp();
    List<Thread> threads = List.of(warmUp.start(WarmUp::text), warmUp.start(WarmUp::database));
    try {
      return command.getAsInt();
    } finally {
      warmUp.over = true;
      threads.forEach(WarmUp::join);
    }
  }

  private static List<Runnable> text() {
    return List.of(
        () -> YamlFile.read(InputStream.nullInputStream(), "nothing"),
        Tuning::machineMemory,
        UUID::randomUUID,
        () -> StoredJson.prepare(ChangelogMarker.class, LedgerEntry.class, OutputMarker.class),
        () -> Json.prepare(TableRun.class, RunReport.class));
  }

  private static List<Runnable> database() {
    return List.of(WarmUp::openJars, DuckDb::loadDriver);
  }

  /** The first search for a resource opens them all. */
  @SuppressWarnings("ReturnValueIgnored")
  private static void openJars() {
    WarmUp.class.getResource("nothing");
  }

  private Thread start(Supplier<List<Runnable>> steps) {
    Thread thread = new Thread(() -> take(steps.get()), "varve-warm-up");
    thread.start();
    return thread;
  }

  private void take(List<Runnable> steps) {
    try {
      steps.stream().takeWhile(step -> !over).forEach(Runnable::run);
    } catch (RuntimeException | LinkageError e) {
      // The command meets the same failure, and reports it.
      LoggerFactory.getLogger(WarmUp.class).debug("The warm-up stopped", e);
    }
  }

  private static void join(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
