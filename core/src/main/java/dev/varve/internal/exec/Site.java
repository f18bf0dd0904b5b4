package dev.varve.internal.exec;

import dev.varve.internal.base.sql.Database;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Reads;
import dev.varve.internal.base.store.ScratchSpace;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Where one task at a time runs: a DuckDB with one thread and its own memory limit. */
final class Site implements AutoCloseable {
  private static final List<Site> IDLE = new ArrayList<>();

  /** What all the tasks of a run have in common. */
  record Terms(UUID run, long databaseMemory) implements Serializable {}

  /** A failure that another attempt would only repeat. */
  record Failure(RuntimeException cause) {}

  private final Terms terms;
  private final Path disk;
  private final Scratch scratch;
  private final Transfers transfers = new Transfers();
  private final Reads reads;
  private final Database database;
  private final Shipping shipping;
  private @Nullable UUID stage;
  private @Nullable Job<?, ?> job;

  private Site(Terms terms, Path disk) {
    this.terms = terms;
    this.disk = disk;
    this.scratch = Scratch.under(disk);
    ScratchSpace space = ScratchSpace.of(disk, Optional.empty());
    this.reads = new Reads(scratch.newFolder(), space.limit(), transfers);
    this.database =
        new Database(terms.databaseMemory(), 1, scratch.next(".spill"), space.spill(), reads);
    this.shipping = new Shipping(scratch, reads, () -> database.session(scratch));
  }

  /** Sites are kept for the run's next tasks. */
  static byte[] with(Terms terms, Path disk, Function<Site, byte[]> work) {
    Site site = take(idle -> idle.terms.equals(terms) && idle.disk.equals(disk)).orElse(null);
    if (site == null) {
      take(any -> true).ifPresent(Site::close);
      site = new Site(terms, disk);
    }
    byte[] result;
    try {
      result = work.apply(site);
    } catch (RuntimeException | Error e) {
      site.close();
      throw e;
    }
    synchronized (IDLE) {
      IDLE.add(site);
    }
    return result;
  }

  /** Closes the sites of a run whose tasks ran in this very process. */
  static void closeAll(Terms terms) {
    Stream.generate(() -> take(idle -> idle.terms.equals(terms)))
        .takeWhile(Optional::isPresent)
        .forEach(site -> site.orElseThrow().close());
  }

  byte[] run(UUID newStage, byte[] packedJob, int task, Location staging) {
    if (job == null || !newStage.equals(stage)) {
      job = (Job<?, ?>) shipping.unpack(packedJob);
      stage = newStage;
    }
    try (Session session = database.session(scratch)) {
      Function<String, Rows> store = relation -> Stored.write(session, "FROM " + relation);
      try {
        return shipping.pack(job.run(session, task), staging, Shipping.Handing.MOVE, store);
      } catch (RuntimeException e) {
        if (ExceptionUtils.indexOfType(e, IOException.class) >= 0) {
          throw e;
        }
        return shipping.pack(new Failure(e), staging, Shipping.Handing.MOVE, store);
      }
    } finally {
      reads.keepOnlyRecent();
    }
  }

  @Override
  public void close() {
    try (transfers;
        scratch;
        shipping) {
      database.close();
    }
  }

  private static Optional<Site> take(Predicate<Site> wanted) {
    synchronized (IDLE) {
      Optional<Site> found = IDLE.stream().filter(wanted).findFirst();
      found.ifPresent(IDLE::remove);
      return found;
    }
  }
}
