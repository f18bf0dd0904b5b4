package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.store.FileChanged;
import dev.varve.internal.base.store.ScratchSpace;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Copies of a source's remote files, fetched in parallel and within a limit. */
final class Downloads {
  private final Store store;
  private final Transfers transfers;
  private final Map<StoredFile, Copy> copies = new HashMap<>();
  private @Nullable Scratch scratch;
  private long limit;
  private long bytes;

  /** A download. Its failure is kept too, so that all steps of a batch see the file alike. */
  private record Copy(Path path, CompletableFuture<Optional<IOException>> failure) {}

  Downloads(Store store, Transfers transfers) {
    this.store = store;
    this.transfers = transfers;
  }

  /** Starts afresh: the copies of the round before have gone with its scratch space. */
  synchronized void beginRound(Scratch scratch, long limit) {
    this.scratch = scratch;
    this.limit = limit;
    copies.clear();
    bytes = 0;
  }

  /** Starts to download a file that may be needed. Such files fill at most half of the room. */
  synchronized void prefetch(StoredFile file) {
    if (bytes + file.bytes() <= limit / 2) {
      start(file);
    }
  }

  Path open(StoredFile file) throws IOException {
    Copy copy = start(file);
    IOException failure = copy.failure().join().orElse(null);
    if (failure != null) {
      throw failure;
    }
    return copy.path();
  }

  /**
   * Reads a part of a file. If that fails, so does its download in this round: what the part would
   * have told may decide which table the file belongs to.
   */
  InputStream peek(StoredFile file, long from, long length) throws IOException {
    try {
      return new ProxyInputStream(store.read(file.location(), from, length)) {
        @Override
        protected void handleIOException(IOException e) throws IOException {
          fail(file, e);
          throw e;
        }
      };
    } catch (IOException e) {
      fail(file, e);
      throw e;
    }
  }

  /** Why a file cannot be read in this round, if that is known yet. */
  synchronized Optional<IOException> failureOf(StoredFile file) {
    Copy copy = copies.get(file);
    return copy == null ? Optional.empty() : copy.failure().getNow(Optional.empty());
  }

  synchronized void fail(StoredFile file, IOException cause) {
    if (scratch != null && !copies.containsKey(file)) {
      copies.put(
          file, new Copy(scratch.next(""), CompletableFuture.completedFuture(Optional.of(cause))));
      bytes += file.bytes();
    }
  }

  synchronized boolean hasChanged(StoredFile file) {
    return failureOf(file)
        .filter(e -> e instanceof FileChanged || e instanceof NoSuchFileException)
        .isPresent();
  }

  synchronized void release(StoredFile file) {
    Copy copy = copies.remove(file);
    if (copy != null) {
      copy.failure().join();
      Scratch.remove(copy.path());
      bytes -= file.bytes();
    }
  }

  @CanIgnoreReturnValue
  private synchronized Copy start(StoredFile file) {
    Copy copy = copies.get(file);
    if (copy == null) {
      if (bytes + file.bytes() > limit) {
        throw ScratchSpace.tooSmall("The batch's files take over", bytes + file.bytes(), limit);
      }
      Path path = requireNonNull(scratch).next("");
      copy = new Copy(path, transfers.start(() -> fetch(file, path)));
      copies.put(file, copy);
      bytes += file.bytes();
    }
    return copy;
  }

  private Optional<IOException> fetch(StoredFile file, Path target) {
    try {
      store.download(file, target);
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(e);
    }
  }
}
