package dev.varve.internal.format;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoreAccess;
import dev.varve.internal.base.store.Transfers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What a table format is given to reach one lake.
 *
 * @param store the one in which {@code root} lies
 * @param catalog the contents of {@code lake.catalog}
 * @param readOnly such a lake is not created, and may be empty
 * @param sessions opens a session of the DuckDB that will read the lake
 */
public record LakeAccess(
    Location root,
    Store store,
    Map<String, String> catalog,
    Naming naming,
    boolean readOnly,
    Supplier<Session> sessions,
    RemoteReads reads,
    Transfers transfers) {
  /** A table's file in the lake's store, for DuckDB to read. Nothing is fetched until it does. */
  public FileHandle file(Location file, long bytes) {
    if (file.isLocal()) {
      return new FileHandle.Local(file.path());
    }
    return reads.remote(file.text(), bytes, new StoreAccess(store, file));
  }

  /** Puts a new file in its place in the lake's store. */
  public void place(FileHandle file, Location target) throws IOException {
    if (file instanceof FileHandle.Remote staged) {
      staged.access().copyTo(target);
    } else {
      store.move(file.path(), target);
    }
  }

  /** Where a table lies in a lake whose folders are its catalog. */
  public Location folder(TableName table) {
    return root.child(table.namespace()).child(table.name());
  }

  /** The names of the folders that may hold such tables, in order. */
  public List<TableName> folders() {
    return transfers.map(foldersIn(root), this::foldersIn).stream()
        .flatMap(List::stream)
        .map(folder -> new TableName(folder.parent().name(), folder.name()))
        .sorted()
        .toList();
  }

  /** The catalog's properties may hold secrets. */
  @Override
  public String toString() {
    return root.text();
  }

  public LakeAccess through(Store other) {
    return new LakeAccess(root, other, catalog, naming, readOnly, sessions, reads, transfers);
  }

  private List<Location> foldersIn(Location parent) {
    try {
      return store.children(parent).folders().stream()
          .filter(folder -> !folder.name().startsWith("."))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + parent, e);
    }
  }
}
