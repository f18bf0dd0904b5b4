package dev.varve.internal.format;

import dev.varve.internal.base.sql.SqlRewrite;
import dev.varve.internal.base.store.FileHandle;
import java.io.Serializable;
import java.util.List;

/** A delete file or deletion vector: a file that may mark rows of a data file as deleted. */
public sealed interface DeadRows extends Serializable {
  FileHandle file();

  /** Parquet rows of (file_path, pos). They may name other data files too. */
  record Positions(FileHandle file) implements DeadRows {}

  /**
   * A bitmap for one data file.
   *
   * @param query gives each {@code pos} in it, given SQL for the file's path
   */
  record Vector(FileHandle file, SqlRewrite query) implements DeadRows {}

  /** Parquet rows that kill every row with the same values in some columns. */
  record Values(FileHandle file, List<StoredField> columns) implements DeadRows {}
}
