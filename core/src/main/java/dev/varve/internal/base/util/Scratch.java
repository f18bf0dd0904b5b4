package dev.varve.internal.base.util;

import dev.varve.ErrorCategory;
import dev.varve.ExitStatus;
import dev.varve.VarveException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A folder for work in progress, removed on close, or by a later process if this one dies. */
public final class Scratch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Scratch.class);
  private static final String PREFIX = "varve-";
  private static final String LOCK = ".lock";
  private static final Duration STARTING = Duration.ofMinutes(1);

  /**
   * Closing any channel to a file drops the process's lock on it, so ours are never probed. A
   * container may give each process the same id.
   */
  private static final String OURS =
      PREFIX
          + ProcessHandle.current().pid()
          + "-"
          + ProcessHandle.current().info().startInstant().orElse(Instant.EPOCH).toEpochMilli()
          + "-";

  private final Path folder;
  private final @Nullable FileChannel lock;
  private final AtomicLong counter = new AtomicLong();

  private Scratch(Path folder, @Nullable FileChannel lock) {
    this.folder = folder;
    this.lock = lock;
  }

  public static Scratch under(Path parent) {
    try {
      Files.createDirectories(parent);
      removeAbandoned(parent);
      Path folder = Files.createTempDirectory(parent, OURS);
      FileChannel lock =
          FileChannel.open(
              folder.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      lock.lock();
      lock.write(ByteBuffer.allocate(1));
      return new Scratch(folder, lock);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot make a working folder in " + parent, e);
    }
  }

  /** A part of this folder that can be removed earlier. */
  public Scratch child() {
    return new Scratch(newFolder(), null);
  }

  public Path newFolder() {
    try {
      return Files.createDirectory(next(""));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot make a working folder in " + folder, e);
    }
  }

  public Path folder() {
    return folder;
  }

  /** A path that is not in use yet. */
  public Path next(String suffix) {
    return folder.resolve(counter.incrementAndGet() + suffix);
  }

  /** A failure of the machine, which must not be taken for a fault in the input. */
  public static VarveException cannotWrite(Path file, IOException cause) {
    return new VarveException(
        ExitStatus.FAILED,
        ErrorCategory.EXTERNAL,
        "Cannot write the working file " + file + ": " + cause.getMessage(),
        cause);
  }

  /** Frees the space of a file or folder. A failure only leaves litter, so it is not fatal. */
  public static void remove(Path path) {
    try {
      if (Files.exists(path)) {
        PathUtils.delete(path);
      }
    } catch (IOException e) {
      LOG.debug("Cannot remove {}", path, e);
    }
  }

  @Override
  public void close() {
    removeLockLast(folder);
    if (lock != null) {
      try {
        lock.close();
      } catch (IOException e) {
        LOG.debug("Cannot release {}", folder, e);
      }
    }
  }

  private static void removeAbandoned(Path parent) throws IOException {
    try (Stream<Path> siblings = Files.list(parent)) {
      siblings
          .filter(path -> path.getFileName().toString().startsWith(PREFIX))
          .filter(path -> !path.getFileName().toString().startsWith(OURS) && isAbandoned(path))
          .forEach(Scratch::removeLockLast);
    }
  }

  /** Only its lock shows that a folder is scratch space, should this process die halfway. */
  private static void removeLockLast(Path folder) {
    try (Stream<Path> parts = Files.list(folder)) {
      parts.filter(part -> !part.endsWith(LOCK)).forEach(Scratch::remove);
    } catch (IOException | UncheckedIOException e) {
      LOG.debug("Cannot list {}", folder, e);
    }
    remove(folder);
  }

  private static boolean isAbandoned(Path folder) {
    Path file = folder.resolve(LOCK);
    try {
      // An empty file may be about to be locked.
      if (Files.size(file) == 0
          && Files.getLastModifiedTime(file).toInstant().isAfter(Instant.now().minus(STARTING))) {
        return false;
      }
      try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
        return channel.tryLock() != null;
      }
    } catch (IOException | OverlappingFileLockException e) {
      return false;
    }
  }
}
