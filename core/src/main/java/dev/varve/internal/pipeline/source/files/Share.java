package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.files.messages.FolderRoutes;
import java.io.Serializable;

/** One table's part of a file whose rows say which table they are for. */
sealed interface Share extends Serializable {
  FolderRoutes folder();

  /** The table's rows, in scratch space. */
  record Copied(FileHandle copy, FolderRoutes folder) implements Share {}

  /** All of the file. That may be a guess, so whoever reads the file checks it. */
  record WholeFile(TableName table, FolderRoutes folder) implements Share {}
}
