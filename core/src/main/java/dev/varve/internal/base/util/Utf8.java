package dev.varve.internal.base.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** The order of texts in DuckDB and in Parquet. */
public final class Utf8 {
  private Utf8() {}

  /** Compares by UTF-8 bytes. Java's own order goes by UTF-16 units, and so differs. */
  public static int compare(String one, String other) {
    return Arrays.compareUnsigned(one.getBytes(UTF_8), other.getBytes(UTF_8));
  }
}
