package dev.varve.internal.base.util;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The threads for Java's own computing, such as parsing and hashing. Java's common pool would take
 * every core of the machine, whatever {@code tuning.threads} says.
 *
 * <p>With one core, and within work that is already on these threads, the caller does the work at
 * once. So work may start more work and wait for it, but must never wait for its caller.
 */
public final class Cores implements AutoCloseable {
  private final int count;
  private final ExecutorService threads;

  public Cores(int count) {
    this.count = count;
    this.threads = Executors.newFixedThreadPool(count, Worker::new);
  }

  public int count() {
    return count;
  }

  /** Starts work beside the caller's own. {@link #await} gives its result. */
  public <R> CompletableFuture<R> start(Supplier<R> work) {
    return CompletableFuture.supplyAsync(work, isCallersWork() ? Runnable::run : threads);
  }

  /** Waits for a result. A failure is thrown as the work threw it. */
  @CanIgnoreReturnValue
  public static <R> R await(CompletableFuture<R> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      throw ExceptionUtils.asRuntimeException(e.getCause() == null ? e : e.getCause());
    }
  }

  /**
   * The results, in the order of the items. After a failure no further item is begun, and it is
   * thrown once the others have ended.
   */
  @CanIgnoreReturnValue
  public <T, R> List<R> map(List<T> items, Function<? super T, ? extends R> work) {
    if (items.size() < 2 || isCallersWork()) {
      return items.stream().<R>map(work).toList();
    }
    List<T> indexed = new ArrayList<>(items);
    AtomicReferenceArray<R> results = new AtomicReferenceArray<>(indexed.size());
    AtomicInteger next = new AtomicInteger();
    Runnable takeItems =
        () -> {
          try {
            for (int i = next.getAndIncrement(); i < indexed.size(); i = next.getAndIncrement()) {
              results.set(i, work.apply(indexed.get(i)));
            }
          } finally {
            next.set(indexed.size());
          }
        };
    await(
        CompletableFuture.allOf(
            IntStream.range(0, Math.min(count, indexed.size()))
                .mapToObj(i -> CompletableFuture.runAsync(takeItems, threads))
                .toArray(CompletableFuture<?>[]::new)));
    return IntStream.range(0, indexed.size()).mapToObj(results::get).toList();
  }

  @Override
  public void close() {
    threads.shutdown();
  }

  private boolean isCallersWork() {
    return count == 1 || Thread.currentThread() instanceof Worker;
  }

  private static final class Worker extends Thread {
    Worker(Runnable work) {
      super(work, "varve-core");
      setDaemon(true);
    }
  }
}
