package dev.varve.internal.base.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The thread pool for requests to an object store. Its threads mostly wait, so there are many
 * whatever the number of cores.
 */
public final class Transfers implements AutoCloseable {
  private static final int AT_ONCE = 16;

  private final ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);

  public <R> CompletableFuture<R> start(Supplier<R> work) {
    return CompletableFuture.supplyAsync(work, threads);
  }

  /** Ends only when all the work has, so that nothing is written after a failure. */
  @CanIgnoreReturnValue
  public <T, R> List<R> map(Collection<T> items, Function<T, R> work) {
    if (items.size() <= 1) {
      return items.stream().map(work).toList();
    }
    List<CompletableFuture<R>> results =
        items.stream().map(item -> start(() -> work.apply(item))).toList();
    try {
      CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
    return results.stream().map(CompletableFuture::join).toList();
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
