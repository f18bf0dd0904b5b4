package dev.varve.internal.format;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.util.MissingBucket;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The folder from which a table was moved or copied. */
public final class OldPlace {
  private OldPlace() {}

  /**
   * For a catalog that lies outside the lake, and lists a table there. A copy must not take the
   * original's place in it, and only the original's absence shows that this is no copy.
   */
  public static void requireVacated(String table, Location folder) {
    try (Store store = Store.of(folder)) {
      Store.Children left = store.children(folder);
      if (left.files().isEmpty() && left.folders().isEmpty()) {
        return;
      }
    } catch (MissingBucket e) {
      return;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + folder, e);
    }
    throw VarveException.failed(
        "The catalog lists %s at %s, which still has files. Give a copy its own catalog, or in Glue"
            + " its own lake.namespace_prefix. For a move, first remove the old files, or the"
            + " lake's tables from the catalog. Nothing has been changed.",
        table, folder);
  }
}
