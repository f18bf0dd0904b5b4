package dev.varve.delta;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.Recovery;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Housekeeping;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.Removal;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lake of Delta tables, each in the folder {@code namespace/name}. The folders are the catalog.
 */
final class DeltaCatalog implements Catalog {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaCatalog.class);

  private final LakeAccess lake;
  private final @Nullable GlueEntries glue;
  private final Vectors vectors;
  private final Map<TableName, DeltaLog> logs = new ConcurrentHashMap<>();
  private final Set<TableName> seen = ConcurrentHashMap.newKeySet();
  private final Map<TableName, Long> published = new ConcurrentHashMap<>();

  DeltaCatalog(LakeAccess lake, @Nullable GlueEntries glue) {
    this.lake = lake;
    this.glue = glue;
    this.vectors = new Vectors(lake);
  }

  @Override
  public List<TableName> tables() {
    List<TableName> folders = lake.folders();
    List<TableName> unseen = folders.stream().filter(name -> !seen.contains(name)).toList();
    lake.transfers().map(unseen, name -> !log(name).list().commits().isEmpty() && seen.add(name));
    return folders.stream().filter(seen::contains).toList();
  }

  @Override
  public Optional<Table> load(TableName name) {
    Optional<DeltaTable> table = log(name).latest();
    if (table.isPresent()) {
      seen.add(name);
      catchUp(table.get());
    } else {
      seen.remove(name);
      published.remove(name);
    }
    return table.map(Table.class::cast);
  }

  @Override
  public Write begin(TableName name, @Nullable Table base, Layout layout) {
    DeltaTable table = (DeltaTable) base;
    if (table == null && glue != null) {
      glue.requireFree(log(name));
    }
    Definition before = table == null ? Definition.NONE : writable(table).definition().layout();
    Definition after = LayoutChange.apply(before, layout);
    if (table != null
        && after.enables(DeltaProperties.MANIFESTS)
        && table.entries().stream().anyMatch(file -> file.deadRows() > 0)) {
      throw VarveException.failed(
          "%s has deletion vectors, which symlink manifests cannot show. Turn %s off, run with"
              + " write_mode copy_on_write, and then turn it on.",
          name, DeltaProperties.MANIFESTS);
    }
    return new DeltaWrite(log(name), table, after, layout.storage(), this::afterCommit);
  }

  @Override
  public Write begin(Table base, Storage storage) {
    DeltaTable table = writable((DeltaTable) base);
    return new DeltaWrite(
        table.log(), table, table.definition().layout(), storage, this::afterCommit);
  }

  @Override
  public Housekeeping housekeeping(Table table) {
    return new DeltaHousekeeping((DeltaTable) table);
  }

  @Override
  public void purge(TableName name) {
    load(name)
        .ifPresent(table -> publish(new DeltaHousekeeping(writable((DeltaTable) table)).purge()));
  }

  @Override
  public Removal removal(TableName name) {
    seen.remove(name);
    return new DeltaRemoval(log(name), glue).plan();
  }

  /** Delta's type widening would shut out all but the newest readers. */
  @Override
  public boolean widensInPlace(Type from, Type to) {
    return false;
  }

  @Override
  public void close() {
    if (glue != null) {
      glue.close();
    }
  }

  /** The log's paths are relative. Only Glue and the symlink manifests name the lake's place. */
  Recovery recover() {
    List<DeltaTable> own =
        tables().stream()
            .flatMap(name -> log(name).latest().stream())
            .filter(DeltaTable::isOwn)
            .toList();
    Recovery inGlue =
        glue == null
            ? Recovery.NONE
            : glue.recover(own.stream().map(DeltaTable::name).toList(), lake);
    Set<String> moved = new TreeSet<>(inGlue.moved());
    for (DeltaTable table : own) {
      register(table);
      if (writeManifests(table)) {
        moved.add(table.name().toString());
      }
    }
    return new Recovery(inGlue.added(), List.of(), List.copyOf(moved), List.of());
  }

  private void afterCommit(DeltaTable table) {
    publish(table);
    if (Checkpoints.isDue(table)) {
      try {
        Checkpoints.ensure(table);
      } catch (VarveException e) {
        LOG.warn("{} The next commit tries again.", e.getMessage());
      }
    }
  }

  /** Glue and the manifests follow a commit, so a crash can leave them behind. */
  private void catchUp(DeltaTable table) {
    if (lake.readOnly()
        || !table.isOwn()
        || published.getOrDefault(table.name(), -1L) == table.version()) {
      return;
    }
    register(table);
    try {
      writeManifests(table);
    } catch (VarveException e) {
      // A setting that turns them off can reach only a table that loads.
      LOG.warn("{}", e.getMessage());
    }
    published.put(table.name(), table.version());
  }

  private void publish(DeltaTable table) {
    register(table);
    writeManifests(table);
    published.put(table.name(), table.version());
  }

  private void register(DeltaTable table) {
    if (glue != null) {
      glue.register(table);
    }
  }

  /** Returns whether any were out of date. */
  @CanIgnoreReturnValue
  private static boolean writeManifests(DeltaTable table) {
    return table.definition().enables(DeltaProperties.MANIFESTS)
        && table
            .log()
            .attempt(
                "write the manifests of", () -> new SymlinkManifests(table.log()).update(table));
  }

  private static DeltaTable writable(DeltaTable table) {
    DeltaProperties.requireWritable(table.name(), table.definition());
    table.log().run("write to", () -> Kernel.requireWritable(table.snapshot()));
    return table;
  }

  private DeltaLog log(TableName name) {
    return logs.computeIfAbsent(name, unused -> new DeltaLog(lake, name, vectors));
  }
}
