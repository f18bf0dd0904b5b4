package dev.varve.internal.format;

import dev.varve.Recovery;

/**
 * A table format. Found through {@link dev.varve.internal.base.util.Plugins}, so a command loads
 * only its own.
 */
public interface TableFormat {
  /** The value of {@code lake.format}. */
  String name();

  Catalog open(LakeAccess lake);

  /**
   * Makes the catalog list the latest commit in each table's folder, and has whatever names another
   * place of the lake name this one. It touches no file outside the lake.
   */
  Recovery recover(LakeAccess lake);
}
