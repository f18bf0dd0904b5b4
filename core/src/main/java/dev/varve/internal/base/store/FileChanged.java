package dev.varve.internal.base.store;

import java.io.IOException;

/** Thrown when a file is no longer the version that was listed. */
public final class FileChanged extends IOException {
  private static final long serialVersionUID = 1L;

  public FileChanged(Location file) {
    super(file + " was written again while it was being read");
  }
}
