package dev.varve.hudi;

import dev.varve.Recovery;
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
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The Hudi tables that Varve has made in a lake's folder. */
final class HudiCatalog implements Catalog {
  private final LakeAccess lake;
  private final @Nullable GlueRegistry glue;
  private final Map<TableName, Journal> journals = new ConcurrentHashMap<>();

  HudiCatalog(LakeAccess lake, @Nullable GlueRegistry glue) {
    this.lake = lake;
    this.glue = glue;
  }

  @Override
  public List<TableName> tables() {
    return lake
        .transfers()
        .map(lake.folders(), name -> Optional.of(name).filter(table -> journal(table).hasCommits()))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  @Override
  public Optional<Table> load(TableName name) {
    Journal journal = journal(name);
    Optional<Head> head = journal.head().filter(found -> !found.state().isFounding());
    if (glue != null && !lake.readOnly()) {
      // The table may be older than the setting.
      head.ifPresent(found -> glue.register(journal.folder(), found.state()));
    }
    return head.map(found -> new HudiTable(journal, found, found.state()));
  }

  @Override
  public Write begin(TableName name, @Nullable Table base, Layout layout) {
    Head head = base instanceof HudiTable table ? table.head() : null;
    Shape shape = ShapeChange.apply(name, head == null ? null : head.shape(), layout);
    if (glue != null && head == null) {
      glue.requireFree(journal(name).folder());
    }
    return new HudiWrite(journal(name), head, shape, layout.storage());
  }

  @Override
  public Write begin(Table base, Storage storage) {
    HudiTable table = (HudiTable) base;
    return new HudiWrite(journal(table.name()), table.head(), table.shape(), storage);
  }

  @Override
  public Housekeeping housekeeping(Table table) {
    return new HudiHousekeeping(journal(table.name()), ((HudiTable) table).head());
  }

  @Override
  public void purge(TableName name) {
    load(name).ifPresent(table -> new Purge(journal(name), (HudiTable) table).run());
  }

  @Override
  public Removal removal(TableName name) {
    return new HudiRemoval(journal(name).folder(), glue).plan();
  }

  @Override
  public boolean widensInPlace(Type from, Type to) {
    return ShapeChange.widens(from, to);
  }

  @Override
  public void close() {
    if (glue != null) {
      glue.close();
    }
  }

  /** A table's paths are relative, so only Glue names the lake's place. */
  Recovery recover() {
    if (glue == null) {
      return Recovery.NONE;
    }
    List<TableName> tables = tables();
    Recovery done = glue.recover(tables, lake);
    // Loading a table registers it, and its partitions.
    tables.forEach(this::load);
    return done;
  }

  private Journal journal(TableName name) {
    return journals.computeIfAbsent(name, table -> new Journal(new TableFolder(lake, table), glue));
  }
}
