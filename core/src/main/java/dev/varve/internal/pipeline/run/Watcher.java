package dev.varve.internal.pipeline.run;

import dev.varve.ExitStatus;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.VarveException;
import dev.varve.Watch;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.FailureListener;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs rounds on a thread of its own. A round that fails is reported, and the next tries again. */
public final class Watcher implements Watch {
  private static final Logger LOG = LoggerFactory.getLogger(Watcher.class);

  private final RoundDeadline deadline;
  private final FailureListener failures;
  private final CompletableFuture<Void> ended;

  private Watcher(Config config, RunOptions options, Consumer<RunReport> listener) {
    this.deadline = RoundDeadline.every(config.interval());
    this.failures = config.failures();
    this.ended =
        CompletableFuture.runAsync(
            () -> Rounds.with(config, options, rounds -> follow(rounds, listener)),
            work -> new Thread(work, "varve-watch").start());
  }

  public static Watch start(Config config, RunOptions options, Consumer<RunReport> listener) {
    if (options.dryRun()) {
      throw VarveException.wrongSettings("A dry run cannot watch. Leave out --watch or --dry-run.");
    }
    return new Watcher(config, options, listener);
  }

  @Override
  public void await() {
    try {
      ended.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof VarveException known
          ? known
          : new VarveException(ExitStatus.FAILED, VarveException.describe(e), e);
    }
  }

  @Override
  public void close() {
    deadline.requestStop();
    ended.exceptionally(reportedByAwait -> null).join();
  }

  private boolean follow(Rounds rounds, Consumer<RunReport> listener) {
    while (!deadline.isStopping()) {
      try {
        listener.accept(rounds.next(deadline));
      } catch (RuntimeException e) {
        if (e instanceof VarveException known && known.status() == ExitStatus.WRONG_SETTINGS) {
          throw e;
        }
        LOG.debug("A round failed", e);
        failures.report(null, e);
        listener.accept(new RunReport(false, 0, List.of(), List.of(VarveException.describe(e))));
        deadline.advance();
        deadline.sleep(deadline.remaining());
      }
    }
    return true;
  }
}
