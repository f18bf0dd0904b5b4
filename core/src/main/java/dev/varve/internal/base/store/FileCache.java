package dev.varve.internal.base.store;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.store.ParquetFooter.Span;
import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A cache of local copies of remote files, with a size limit. Only copies that no running statement
 * reads are evicted.
 */
final class FileCache {
  private final long limit;
  private final Transfers transfers;

  /** The least recently used comes first. */
  private final Map<Path, SparseCopy> copies = new LinkedHashMap<>(16, 0.75f, true);

  private final Map<Path, Integer> holders = new HashMap<>();

  private final Set<Path> recent = new HashSet<>();

  /** Bytes that are on their way. */
  private long promised;

  /** Statements that have all they need, and so will end without waiting for another. */
  private int running;

  private record Request(SparseCopy copy, Span span) {}

  FileCache(long limit, Transfers transfers) {
    this.limit = limit;
    this.transfers = transfers;
  }

  /**
   * Fetches what a statement needs, and keeps it until the result is run.
   *
   * @param toPlan what DuckDB needs of each file to plan the statement
   * @param toRun asked once that is there
   */
  Runnable hold(
      Map<FileHandle.Remote, List<ReadRequest>> toPlan,
      Supplier<Map<FileHandle.Remote, List<ReadRequest>>> toRun) {
    List<SparseCopy> held = pin(toPlan.keySet());
    try {
      fetch(held, toPlan);
      ended();
      fetch(held, toRun.get());
    } catch (RuntimeException e) {
      unpin(held);
      throw e;
    }
    return () -> {
      unpin(held);
      ended();
    };
  }

  /** Drops the copies that have not been used since the last call. No statement may be running. */
  synchronized void keepOnlyRecent() {
    copies.keySet().stream().filter(path -> !recent.contains(path)).forEach(Scratch::remove);
    copies.keySet().retainAll(recent);
    recent.clear();
  }

  /** Counts as running once it returns. */
  private void fetch(List<SparseCopy> held, Map<FileHandle.Remote, List<ReadRequest>> needs) {
    List<Request> requests =
        transfers.map(held, copy -> requests(copy, requireNonNull(needs.get(copy.file())))).stream()
            .flatMap(List::stream)
            .toList();
    long bytes = requests.stream().mapToLong(request -> request.span().length()).sum();
    makeRoom(bytes);
    try {
      transfers.map(requests, FileCache::fetch);
    } catch (RuntimeException e) {
      ended();
      throw e;
    } finally {
      arrived(bytes);
    }
  }

  private static List<Request> requests(SparseCopy copy, List<ReadRequest> needs) {
    try {
      List<Span> spans = new ArrayList<>();
      for (ReadRequest request : needs) {
        spans.addAll(copy.spans(request));
      }
      return copy.requests(spans).stream().map(span -> new Request(copy, span)).toList();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + copy.file(), e);
    }
  }

  private static Request fetch(Request request) {
    try {
      request.copy().fetch(request.span());
      return request;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + request.copy().file(), e);
    }
  }

  private synchronized List<SparseCopy> pin(Collection<FileHandle.Remote> files) {
    List<SparseCopy> pinned = new ArrayList<>();
    for (FileHandle.Remote file : files) {
      holders.merge(file.path(), 1, Integer::sum);
      recent.add(file.path());
      pinned.add(copies.computeIfAbsent(file.path(), path -> new SparseCopy(file)));
    }
    return pinned;
  }

  private synchronized void unpin(List<SparseCopy> held) {
    held.forEach(
        copy -> holders.computeIfPresent(copy.file().path(), (path, n) -> n > 1 ? n - 1 : null));
  }

  private synchronized void makeRoom(long bytes) {
    while (bytes > 0) {
      long needed =
          promised + bytes + copies.values().stream().mapToLong(SparseCopy::bytesOnDisk).sum();
      for (Iterator<SparseCopy> each = copies.values().iterator();
          needed > limit && each.hasNext(); ) {
        SparseCopy copy = each.next();
        if (!holders.containsKey(copy.file().path())) {
          needed -= copy.bytesOnDisk();
          Scratch.remove(copy.file().path());
          each.remove();
          recent.remove(copy.file().path());
        }
      }
      if (needed <= limit) {
        break;
      }
      if (running == 0) {
        throw ScratchSpace.tooSmall("One step reads", needed, limit);
      }
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw VarveException.external("Interrupted while waiting for scratch space.");
      }
    }
    promised += bytes;
    running++;
  }

  private synchronized void arrived(long bytes) {
    promised -= bytes;
  }

  private synchronized void ended() {
    running--;
    notifyAll();
  }
}
