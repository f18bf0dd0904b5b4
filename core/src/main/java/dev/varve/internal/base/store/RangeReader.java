package dev.varve.internal.base.store;

import java.io.IOException;
import java.io.InputStream;

/** Reads parts of one file. */
public interface RangeReader {
  /** The caller reads {@code length} bytes at most. */
  InputStream read(long from, long length) throws IOException;
}
