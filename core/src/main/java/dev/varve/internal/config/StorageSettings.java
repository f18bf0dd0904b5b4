package dev.varve.internal.config;

import dev.varve.internal.format.Storage;

/** Reads the settings of how rows are put into files. */
final class StorageSettings {
  private static final long LEAST_FILE_BYTES = 64L << 10;

  private StorageSettings() {}

  /** What a place in the settings says, and otherwise what it inherits. */
  static Storage of(SettingsNode node, Storage inherited) {
    long fileBytes = node.get("file_size").size().orElse(inherited.fileBytes());
    if (fileBytes < LEAST_FILE_BYTES) {
      throw node.get("file_size").wrong("must be at least 64KB");
    }
    return new Storage(
        node.get("write_mode").choice(Storage.Mode.class).orElse(inherited.mode()),
        fileBytes,
        node.get("rewrite_below").size().orElse(inherited.rewriteBelow()),
        inherited.compression());
  }
}
