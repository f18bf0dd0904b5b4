package dev.varve.internal.pipeline.workspace;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.ExitStatus;
import dev.varve.Recovery;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.store.ScratchSpace;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.exec.Staging;
import dev.varve.internal.exec.TaskRunners;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableFormat;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.upkeep.Upkeep;
import dev.varve.internal.state.changelog.MissingFile;
import dev.varve.internal.state.drops.Drops;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** An open lake, with the DuckDB and the scratch space that work on it. */
public final class Workspace implements AutoCloseable {
  private final Config config;
  private final Store store;
  private final Transfers transfers = new Transfers();
  private final Scratch scratch;
  private final DuckDb database;
  private final TaskRunners runners;
  private final Catalog catalog;
  private final Tuning tuning;
  private final Upkeep upkeep;
  private final Optional<KeyedHash> keyedHash;
  private final boolean readOnly;

  private Workspace(
      Config config, boolean readOnly, BiConsumer<TableFormat, LakeAccess> beforeOpening) {
    Location lake = config.lakeFolder();
    this.config = config;
    this.readOnly = readOnly;
    this.tuning = config.tuning();
    this.keyedHash = config.keyedHash();
    this.store = Store.of(lake);
    TableFormat format;
    try {
      format = LakeFormat.of(config, store);
    } catch (RuntimeException e) {
      try (store) {
        throw e;
      }
    }
    // On the lake's own disk, a commit moves its files instead of copying them.
    Path parent =
        config
            .scratchFolder()
            .orElseGet(
                () ->
                    lake.isLocal() && !readOnly
                        ? lake.path().resolve(".scratch")
                        : Path.of(System.getProperty("java.io.tmpdir")));
    this.scratch = Scratch.under(parent);
    ScratchSpace space = ScratchSpace.of(parent, config.scratchLimit());
    RemoteReads reads = new RemoteReads(scratch.newFolder(), space.lakeCopies(), transfers);
    this.database =
        new DuckDb(
            tuning.databaseMemory(),
            tuning.threads(),
            scratch.next(".spill"),
            space.spill(),
            reads);
    try {
      this.runners = new TaskRunners(config, database, scratch, reads);
      LakeAccess access =
          new LakeAccess(
              lake,
              store,
              config.catalogProperties(),
              config.naming(),
              readOnly,
              this::session,
              reads,
              transfers);
      beforeOpening.accept(format, access);
      this.catalog = format.open(access);
    } catch (RuntimeException e) {
      try (store;
          transfers;
          scratch;
          database) {
        throw e;
      }
    }
    this.upkeep = new Upkeep(config, catalog, this::session);
  }

  /** Does some work on a lake, and reports any failure as a {@link VarveException}. */
  public static <T> T with(Config config, boolean readOnly, Function<Workspace, T> work) {
    return with(() -> new Workspace(config, readOnly, (format, access) -> {}), work);
  }

  /** Makes the catalog of a lake, which must exist, agree with its folders. */
  public static Recovery recover(Config config) {
    if (config.hasRestCatalog()) {
      throw VarveException.wrongSettings(
          "A REST catalog decides where its tables lie, so Varve cannot recover it. Restore it by"
              + " its own means.");
    }
    if (!LakeFormat.isFound(config)) {
      throw noTables(config);
    }
    AtomicReference<Recovery> done = new AtomicReference<>(Recovery.NONE);
    return with(
        () -> new Workspace(config, false, (format, access) -> done.set(format.recover(access))),
        workspace -> requireNonNull(done.get()));
  }

  private static <T> T with(Supplier<Workspace> open, Function<Workspace, T> work) {
    try (Workspace workspace = open.get()) {
      workspace.requireCurrentCatalog(table -> true);
      return workspace.namingLostFiles(work);
    } catch (VarveException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new VarveException(ExitStatus.FAILED, VarveException.describe(e), e);
    }
  }

  private <T> T namingLostFiles(Function<Workspace, T> work) {
    try {
      return work.apply(this);
    } catch (RuntimeException e) {
      for (TableName table :
          StaleRead.isOfSomethingGone(e) ? beingDropped() : List.<TableName>of()) {
        String words = ExceptionUtils.getThrowableList(e).toString();
        if (Stream.of(Output.values())
            .anyMatch(output -> words.contains("/" + output.of(table).name() + "/"))) {
          throw VarveException.failed(
              "%s is being dropped. If that was interrupted, 'varve drop %1$s' or the next run"
                  + " finishes it.",
              table);
        }
      }
      Optional<VarveException> loss = MissingFile.behind(e, catalog, catalog::tables);
      throw loss.isPresent() ? loss.get() : e;
    }
  }

  /** Reads a lake, which must exist. Starts again if what it is reading expires meanwhile. */
  @CanIgnoreReturnValue
  public static <T> T read(Config config, BiFunction<Workspace, Session, T> work) {
    return StaleRead.retrying(() -> withExisting(config, true, work));
  }

  /** Changes a lake, which must exist. */
  public static <T> T change(Config config, BiFunction<Workspace, Session, T> work) {
    return withExisting(config, false, work);
  }

  /** Reads or changes a lake, which must exist. */
  public static <T> T withExisting(
      Config config, boolean readOnly, BiFunction<Workspace, Session, T> work) {
    if (!readOnly) {
      // Opening it to write would make it, if it is not there.
      read(config, (workspace, session) -> true);
    }
    return with(
        config,
        readOnly,
        workspace -> {
          if (workspace.catalog.tables().isEmpty()) {
            throw noTables(config);
          }
          try (Session session = workspace.session()) {
            return work.apply(workspace, session);
          }
        });
  }

  private static VarveException noTables(Config config) {
    return VarveException.wrongSettings(
        "There are no tables in %s. Check --lake, or make them with 'varve run'.",
        config.lakeFolder());
  }

  /** Fails unless the catalog has the latest commits of some tables. */
  public void requireCurrentCatalog(Predicate<TableName> tables) {
    CatalogCheck.requireCurrent(catalog, config.lakeFolder(), tables);
  }

  public Catalog catalog() {
    return catalog;
  }

  /** Whether nothing may be committed, as in a dry run. */
  public boolean isReadOnly() {
    return readOnly;
  }

  public Tuning tuning() {
    return tuning;
  }

  /**
   * Removes whatever runs on a cluster have left. One that is under way fails, and loses nothing.
   */
  public void clearStaging() {
    Location folder = Staging.of(config);
    try {
      if (mayHaveStaging()) {
        new Staging(store, folder).clear();
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot clear " + folder, e);
    }
  }

  /** Deletes what a versioned bucket keeps of the files that such runs had written by then. */
  public void removeStagedVersions(Instant writtenBy) {
    if (mayHaveStaging()) {
      store.removeOldVersions(Staging.of(config), writtenBy);
    }
  }

  private boolean mayHaveStaging() {
    return config.spark().staging() != null || !config.hasRestCatalog() || config.runsOnSpark();
  }

  public Upkeep upkeep() {
    return upkeep;
  }

  public Session session() {
    Session session = runners.session();
    keyedHash.ifPresent(hash -> hash.attachTo(session));
    return session;
  }

  public boolean usesCluster() {
    return runners.isCluster();
  }

  /** Every request to drop a table, as the lake has them now. */
  public List<Drops.Request> drops() {
    Drops drops = new Drops(catalog);
    if (!drops.exists()) {
      return List.of();
    }
    try (Session session = session()) {
      return drops.read(session);
    }
  }

  private List<TableName> beingDropped() {
    return drops().stream().filter(drop -> !drop.finished()).map(Drops.Request::table).toList();
  }

  /** The source tables that have a changelog, and are not being dropped. */
  public List<TableName> sourceTables() {
    List<TableName> leaving = beingDropped();
    return catalog.tables().stream()
        .flatMap(table -> Output.CHANGELOG.sourceOf(table).stream())
        .filter(table -> !leaving.contains(table))
        .sorted()
        .toList();
  }

  @Override
  public void close() {
    try (store;
        transfers;
        scratch;
        database;
        runners) {
      catalog.close();
    }
  }
}
