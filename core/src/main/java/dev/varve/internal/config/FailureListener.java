package dev.varve.internal.config;

import dev.varve.ReportedFailure;
import dev.varve.internal.base.util.Causes;
import dev.varve.internal.format.TableName;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A program's listener for the failures that are reported instead of thrown. */
public final class FailureListener {
  public static final FailureListener NONE = new FailureListener(failure -> {});

  private final Consumer<ReportedFailure> listener;

  public FailureListener(Consumer<ReportedFailure> listener) {
    this.listener = listener;
  }

  /** Tables fail on several threads, and the listener hears of one at a time. */
  public synchronized void report(@Nullable TableName table, RuntimeException cause) {
    try {
      listener.accept(
          new ReportedFailure(table == null ? null : table.toString(), Causes.wrap(cause)));
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(FailureListener.class)
          .warn("The listener for failures has failed", e);
    }
  }
}
